#pragma once

#include <string>
#include <string_view>

#include "base/deadline.hpp"
#include "base/error.hpp"

namespace rowtalk::mcp {

/// The connection is gone, or can no longer be trusted to carry whole messages.
class Disconnected : public Error {
 public:
  explicit Disconnected(const std::string& message) : Error(ErrorKind::failed, message) {}
};

/// The server has certainly not acted on the request: it was not reached, or it turned us away.
class Undelivered : public Error {
 public:
  using Error::Error;
};

inline constexpr std::string_view kSubscribeMethod = "subscriptions/listen";
inline constexpr std::string_view kToolsChangedMethod = "notifications/tools/list_changed";

/// Moves a client's messages. Both calls throw Disconnected, Undelivered, or what Deadline::check
/// throws. One that has refusals of its own, as HTTP does, throws them as jsonrpc::RpcError.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual void send(std::string_view message, const Deadline& deadline) = 0;

  /// The next message. It lasts until the next call.
  virtual std::string_view receive(const Deadline& deadline) = 0;

  /// Between requests, waits up to `timeout` for input. True if `receive` has some to read.
  virtual bool wait_for_input(Seconds /*timeout*/) { return false; }
};

}  // namespace rowtalk::mcp
