#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "mcp/client.hpp"
#include "support/child.hpp"
#include "support/workspace.hpp"

namespace rowtalk::test {

/// How the host in a test behaves.
struct Host {
  bool modern = false;  ///< The stateless era, and not `initialize`.
  /// Answers the server's questions. If unset, the host says that it cannot ask.
  std::function<bool(const std::string& preview)> approve;
  std::vector<std::string> environment;  ///< Of the server.
};

/// `rowtalk-mcp test.db OPTIONS`, in the workspace, with the journal under it.
Command server_command(const Workspace& workspace, const std::vector<std::string>& options = {});

/// `{"sql":"<text>"}`
std::string sql(const std::string& text);

/// The real server on a workspace's database, and a client connected to it.
class Server : private mcp::Transport {
 public:
  explicit Server(const Workspace& workspace, const std::vector<std::string>& options = {},
                  const Host& host = {});
  explicit Server(Command command, const Host& host = {});

  /// The text of the result. That of an error starts with its kind, as in "denied: ...".
  std::string call(const std::string& tool, const std::string& arguments = "{}");

  /// The result, parsed. Throws if it is an error.
  Json json(const std::string& tool, const std::string& arguments = "{}");

  /// The `rows` of the result, as text. Throws if it is an error.
  std::string rows(const std::string& tool, const std::string& arguments);

  std::string query(const std::string& text) { return call("query", sql(text)); }
  std::string execute(const std::string& text) { return call("execute", sql(text)); }
  std::string undo(int64_t change);

  std::vector<mcp::Tool> tools();
  Child& process() { return child_; }

 private:
  void send(std::string_view message, const Deadline& deadline) override;
  std::string_view receive(const Deadline& deadline) override;

  Child child_;
  std::string received_;
  mcp::Client client_;
};

/// Matches the text of `Server::call` for an error of one kind that mentions something.
struct Fails {
  std::string kind;
  std::string mention;

  friend bool operator==(std::string_view text, const Fails& wanted) {
    return text.starts_with(wanted.kind + ": ") && text.find(wanted.mention) != text.npos;
  }

  friend std::ostream& operator<<(std::ostream& out, const Fails& wanted) {
    return out << wanted.kind << ": …" << wanted.mention << "…";
  }
};

}  // namespace rowtalk::test
