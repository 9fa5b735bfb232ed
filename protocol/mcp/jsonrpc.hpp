#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/json.hpp"

/// JSON-RPC 2.0 messages, as MCP narrows them: ids are strings or integers, and never null.
namespace rowtalk::jsonrpc {

inline constexpr int kParseError = -32700;
inline constexpr int kInvalidRequest = -32600;
inline constexpr int kMethodNotFound = -32601;
inline constexpr int kInvalidParams = -32602;
inline constexpr int kInternalError = -32603;
inline constexpr int kHeaderMismatch = -32020;
inline constexpr int kUnsupportedVersion = -32022;

/// An error reply, about to be sent or just received.
class RpcError : public Error {
 public:
  RpcError(int code, const std::string& message, Json data = {})
      : Error(code == kInvalidParams ? ErrorKind::invalid : ErrorKind::failed, message),
        code_(code),
        data_(std::move(data)) {}

  int code() const { return code_; }
  const Json& data() const { return data_; }

 private:
  int code_;
  Json data_;
};

struct Message {
  enum class Type { request, notification, result, error, malformed };

  Type type = Type::malformed;
  Json id;  ///< Null when there is none, or none that can be used.
  std::string method;
  Json body;            ///< The params, result or error. Null when absent.
  std::string problem;  ///< What makes it `malformed`.
};

bool is_id(const Json& id);

Message decode(Json json);

/// The id of a request that cannot be parsed, if it stands first or last, where SDKs put it; else
/// null. Without it, a client cannot tell which call an error is for, and waits on.
Json salvage_id(std::string_view text);

// Each of these returns one line, without its end. `params` and `result` are JSON text, so that a
// large payload need not pass through a tree.
std::string encode_request(const Json& id, std::string_view method, std::string_view params);
std::string encode_notification(std::string_view method, std::string_view params);
std::string encode_result(const Json& id, std::string_view result);
std::string encode_error(const Json& id, const RpcError& error);

/// The reply to `text`, whose parsing threw `error`.
std::string encode_parse_error(std::string_view text, const Error& error);

/// The code of a reply that was encoded here, if it is an error. A result is not parsed.
std::optional<int> error_code_of(std::string_view reply);

/// The start of a result message. The caller appends the result and one closing brace.
std::string begin_result(const Json& id);

}  // namespace rowtalk::jsonrpc
