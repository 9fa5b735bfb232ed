#include "support/server.hpp"

#include "base/json.hpp"

namespace rowtalk::test {
namespace {

Command with_environment(Command command, const Host& host) {
  command.environment.insert(command.environment.end(), host.environment.begin(),
                             host.environment.end());
  return command;
}

}  // namespace

Command server_command(const Workspace& workspace, const std::vector<std::string>& options) {
  Command command{{program("rowtalk-mcp"), workspace.database()}, workspace.folder()};
  command.arguments.insert(command.arguments.end(), options.begin(), options.end());
  return command;
}

std::string sql(const std::string& text) { return dump({{"sql", text}}); }

Server::Server(const Workspace& workspace, const std::vector<std::string>& options,
               const Host& host)
    : Server(server_command(workspace, options), host) {}

Server::Server(Command command, const Host& host)
    : child_(with_environment(std::move(command), host)),
      client_(*this, {.implementation = {"test-host", "1"}, .approve = host.approve}) {
  host.modern ? client_.connect({}) : client_.connect_legacy({});
}

std::string Server::call(const std::string& tool, const std::string& arguments) {
  const mcp::ToolResult result = client_.call_tool(tool, arguments, {});
  return result.error ? fmt::format("{}: {}", name_of(*result.error), result.text) : result.text;
}

Json Server::json(const std::string& tool, const std::string& arguments) {
  const std::string text = call(tool, arguments);
  if (!text.starts_with('{')) fail(ErrorKind::failed, "{} {} gave {}", tool, arguments, text);
  return parse_json(text);
}

std::string Server::rows(const std::string& tool, const std::string& arguments) {
  return dump(json(tool, arguments).at("rows"));
}

std::string Server::undo(int64_t change) { return call("undo_change", dump({{"change", change}})); }

std::vector<mcp::Tool> Server::tools() { return client_.list_tools({}); }

void Server::send(std::string_view message, const Deadline& /*deadline*/) {
  if (!child_.write_line(message)) throw mcp::Disconnected("Server gone. " + child_.errors());
}

std::string_view Server::receive(const Deadline& /*deadline*/) {
  std::optional<std::string> line = child_.read_line();
  if (!line) throw mcp::Disconnected("Server gone. " + child_.errors());
  return received_ = std::move(*line);
}

}  // namespace rowtalk::test
