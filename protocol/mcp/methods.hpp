#pragma once

#include <functional>
#include <string>

#include "mcp/jsonrpc.hpp"
#include "mcp/server.hpp"

namespace rowtalk::mcp {

/// What is known of the client: from `initialize`, or from the `_meta` of one stateless request.
struct Peer {
  std::string version;  ///< Empty before a handshake.
  std::string name;
  bool can_ask = false;
};

struct Request {
  jsonrpc::Message message;
  std::string loss;  ///< See ParsedJson.
  Peer handshake;    ///< As it stood when the request arrived.
  Cancellation cancellation;
};

/// How a request's handler reaches the client before it replies.
struct Backchannel {
  /// Puts a question to a legacy client, and waits for the answer.
  std::function<Answer(const std::string& message, const Cancellation&)> ask;
  Notify notify;
};

/// What the params of an `initialize` request agree on.
Peer negotiate(const Json& params);

/// Carries out any request, and returns the whole reply message, be it a result or an error.
std::string reply_to(const Request& request, Server& server, const Backchannel& client);

}  // namespace rowtalk::mcp
