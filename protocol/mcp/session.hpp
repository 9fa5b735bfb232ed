#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "mcp/dispatcher.hpp"

namespace rowtalk::mcp {

/// The server's side of a connection on which all messages share one stream each way.
/// A transport feeds it messages and decides where and when the resulting tasks run.
class Session {
 public:
  /// Work that ends by sending its reply. It may take long, and may wait for a later message.
  using Task = std::function<void()>;

  /// Requesting `shutdown` cancels every task.
  Session(Server& server, const Send& send, const Cancellation& shutdown)
      : dispatcher_(server), channel_{send, send, shutdown, shutdown} {}

  /// Takes in one message. Pings, cancellations and answers to our questions take effect at once,
  /// and give an empty Task. Never blocks on a running task.
  Task receive(std::string_view message);

  /// The task that reports a message which the transport could not deliver, of which it may have
  /// kept both `ends`.
  Task reject(std::string_view ends, const std::string& reason);

  /// No more messages will come: questions, now and later, go unanswered.
  void close_input() { dispatcher_.close_input(); }

 private:
  Task sending(std::string message) const;

  Dispatcher dispatcher_;
  const Channel channel_;
};

}  // namespace rowtalk::mcp
