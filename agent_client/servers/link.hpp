#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "mcp/tool.hpp"
#include "mcp/transport.hpp"
#include "servers/launch.hpp"

namespace rowtalk::servers {

/// What carries one connection to a server: a child process, or HTTP.
class Link {
 public:
  virtual ~Link() = default;

  virtual mcp::Transport& transport() = 0;

  /// False once a new link is needed.
  virtual bool usable() = 0;

  /// Gives up on the server. A child has ended when this returns.
  virtual void close() = 0;

  /// Prepares for calls to a tool. Throws an `invalid` Error if there can be none. Returns
  /// whether they will now be sent differently.
  virtual bool admit(const mcp::Tool& /*tool*/) { return false; }

  /// What the server has logged since the last call.
  virtual std::string take_log() { return ""; }

  /// The best account of why the first exchange failed, as it did with `symptom`.
  virtual Error cause_of(const mcp::Disconnected& symptom) { return symptom; }
};

/// The end of a child's log, which is where a traceback has its cause.
std::string last_words(std::string_view log);

/// Throws an `invalid` Error if a program cannot be run.
std::unique_ptr<Link> open_link(const Address& address, size_t max_message_bytes);

}  // namespace rowtalk::servers
