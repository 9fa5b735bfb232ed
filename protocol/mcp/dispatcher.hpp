#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "mcp/server.hpp"

namespace rowtalk::mcp {

/// Delivers one message. Any thread may call it.
using Send = std::function<void(std::string_view message)>;

/// The way back to the client for what a request sends ahead of its reply.
struct Channel {
  Send send;                         ///< Waits for a client that is slow to read.
  Send offer;                        ///< For progress, which is better dropped than waited for.
  const Cancellation& cancellation;  ///< Cancels the request.
  const Cancellation& lost;          ///< Nothing gets through any more, so no answer is awaited.
};

/// Acts on the messages of one client, in both eras of MCP, and keeps what they share: the
/// handshake, the requests in flight and the questions put. The era is chosen request by request.
class Dispatcher {
 public:
  /// Does the work for a message, which may take long and may wait for a later message. Returns the
  /// reply, or "" if the request was cancelled. To be called exactly once.
  using Reply = std::function<std::string()>;

  explicit Dispatcher(Server& server);
  ~Dispatcher();

  /// Takes in a message or a batch, from any thread, and never waits. Notifications and answers
  /// take effect at once, and give an empty Reply. `channel` must outlive the Reply.
  Reply accept(ParsedJson message, const Channel& channel);

  /// No more messages will come: questions, now and later, go unanswered.
  void close_input();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rowtalk::mcp
