#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mcp/client.hpp"
#include "servers/launch.hpp"

namespace rowtalk::servers {

/// The name that we give to servers, and that the history shows as the host of our changes.
inline constexpr const char* kHost = "rowtalk";

/// A call was sent and no reply came, so it may or may not have done its work.
class Unanswered : public Error {
 public:
  explicit Unanswered(const std::string& cause) : Error(ErrorKind::failed, cause) {}
};

/// An MCP server, our child or a remote one. When it has died or hung, the next call starts it
/// again, or connects again.
class Server {
 public:
  struct Options {
    // How its questions are answered, as for mcp::Client.
    std::function<bool(const std::string& message)> approve;
    std::function<Json(const Json& params)> elicit;
    /// Tells the person of a restart, a tool that cannot be used, or what our server has logged.
    std::function<void(std::string_view message)> notice;
    /// It is not Rowtalk's. It is held to tighter limits, and its log is shown only with --verbose.
    bool foreign = false;
  };

  /// Reaches the server and learns its tools. If a child exits instead, throws an Error with its
  /// own words: `invalid` when its exit status, 2, blames the settings.
  Server(Address address, Options options, const Cancellation& cancellation);
  ~Server();

  // Both stay as the first connection gave them, which keeps a model's prompt the same, except that
  // `refresh_tools` replaces the tools.
  const std::string& instructions() const { return instructions_; }
  const std::vector<mcp::Tool>& tools() const { return tools_; }

  /// Lists the tools again, and returns true, if the server has announced a change. After a failure
  /// the previous list stays. Throws only on cancellation.
  bool refresh_tools(const Cancellation& cancellation);

  bool is_remote() const { return std::holds_alternative<Remote>(address_); }

  /// Has the call carried out at most once. `arguments` must be a JSON object. Throws Unanswered if
  /// the server died, hung or was told to stop; any other Error means that nothing was done.
  mcp::ToolResult call(const std::string& name, std::string_view arguments,
                       const Cancellation& cancellation, const mcp::CallOptions& options = {});

 private:
  struct Connection;

  void connect(const Cancellation& cancellation);
  void load_tools(const Cancellation& cancellation);
  void reconnect(const Cancellation& cancellation);
  mcp::ToolResult send(const std::string& name, std::string_view arguments,
                       const Cancellation& cancellation, const mcp::CallOptions& options);
  void tell_why_lost(const Error& error);
  void relay_log();

  Address address_;
  Options options_;
  std::unique_ptr<Connection> connection_;
  std::string instructions_;
  std::vector<mcp::Tool> tools_;
};

}  // namespace rowtalk::servers
