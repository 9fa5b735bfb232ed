#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mcp/jsonrpc.hpp"

namespace rowtalk::http {

inline constexpr size_t kMaxHeadBytes = 16 << 10;
inline constexpr size_t kMaxBodyBytes = 32 << 20;

/// What matters here of a request's first line and headers. A header that is absent is empty. One
/// that is repeated has its values joined by commas, and so matches nothing.
struct Head {
  std::string method;
  std::string target;
  std::string host;
  std::string origin;
  std::string authorization;
  std::string content_type;
  std::string mcp_version;
  std::string mcp_method;
  std::string mcp_name;
  std::string mcp_session;
};

using Headers = std::vector<std::pair<std::string_view, std::string>>;

struct Response {
  int status = 200;
  std::string body;  ///< JSON, or empty.
  Headers headers;
};

/// Thrown to turn a request down. Its message may be logged, so it never quotes a token.
class Refusal : public jsonrpc::RpcError {
 public:
  Refusal(int status, const std::string& message, Headers headers = {})
      : RpcError(jsonrpc::kInvalidRequest, message),
        status_(status),
        headers_(std::move(headers)) {}

  Response response() const { return {status_, jsonrpc::encode_error({}, *this), headers_}; }

 private:
  int status_;
  Headers headers_;
};

}  // namespace rowtalk::http
