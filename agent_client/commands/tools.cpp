#include "tools.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "mcp/wire.hpp"
#include "report.hpp"

namespace rowtalk::commands {
namespace {

using terminal::Style;

/// Such as "table, filters, dry_run?".
std::string parameters_of(const mcp::Tool& tool) {
  const Json schema = parse_json(tool.input_schema);
  const Json& required = member(schema, "required");
  std::vector<std::string> names;
  for (const auto& property : member(schema, "properties").items()) {
    const bool needed =
        std::find(required.begin(), required.end(), property.key()) != required.end();
    names.push_back(property.key() + (needed ? "" : "?"));
  }
  return join(names, ", ");
}

std::string arguments_of_call(Session& session) {
  std::string arguments = session.line().arguments;
  if (arguments == "-") arguments = session.terminal().read_all(session.interrupt());
  const auto parsed = [&] {
    try {
      return parse_json_noting_loss(arguments).value;
    } catch (const Error& error) {
      fail(ErrorKind::invalid,
           "Cannot read the arguments. {} In a shell, put them in single quotes.", error.what());
    }
  };
  if (!parsed().is_object()) {
    fail(ErrorKind::invalid,
         R"(Give the arguments as a JSON object, such as '{{"table":"users"}}'.)");
  }
  return arguments;
}

std::string json_of(const mcp::ToolResult& result) {
  if (result.error) return dump({{"error", name_of(*result.error)}, {"message", result.text}});
  return R"({"result":)" + as_json(result.text) + '}';
}

}  // namespace

Status list_tools(Session& session) {
  terminal::Terminal& terminal = session.terminal();
  if (session.line().json) {
    Json list = Json::array();
    for (const mcp::Tool& tool : session.toolbox().tools()) list.push_back(mcp::wire::encode(tool));
    terminal.print(dump(list));
    return Status::done;
  }
  const servers::OtherServers& others = session.toolbox().others();
  for (const mcp::Tool& tool : session.toolbox().tools()) {
    std::string heading = fmt::format("{}({})", tool.name, parameters_of(tool));
    if (others.has(tool.name))
      heading += others.trusts(tool.name) ? "  [trusted]" : "  [asks first]";
    terminal.print(printable(heading), Style::bold);
    terminal.print("    " + in_brief(tool.description, std::string::npos));
    if (session.line().server.verbose) terminal.print("    " + tool.input_schema, Style::dim);
  }
  return Status::done;
}

Status call_tool(Session& session) {
  const std::string arguments = arguments_of_call(session);
  servers::Toolbox& toolbox = session.toolbox();
  const servers::Outcome outcome =
      toolbox.call_named(session.line().tool, arguments, session.interrupt());
  if (session.line().json) {
    session.terminal().print(json_of(outcome.result));
  } else if (!outcome.result.error && !outcome.unanswered) {
    session.terminal().print(outcome.result.text);
  }
  return conclude(session, outcome);
}

}  // namespace rowtalk::commands
