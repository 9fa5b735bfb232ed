#include "reads.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "chart_tool.hpp"

namespace rowtalk::commands {

std::optional<Read> read_in(const model::ToolCall& call) {
  if (call.name == "query" || call.name == "read_records") return Read{call.name, call.arguments};
  if (call.name != kDrawChart) return std::nullopt;
  Json arguments = parse_json_noting_loss(call.arguments).value;
  charts::Wishes wishes{.title = text_member(arguments, "title")};
  const std::string kind = ascii_lower(text_member(arguments, "kind"));
  if (!kind.empty()) wishes.kind = kind == "line" ? charts::Kind::line : charts::Kind::bar;
  for (const char* key : {"title", "kind"}) arguments.erase(key);
  return Read{"query", dump(arguments), wishes};
}

int64_t read_whole(Session& session, const Read& read, rows::Sink& sink) {
  servers::Toolbox& toolbox = session.toolbox();
  return toolbox.read_whole(toolbox.tool(read.tool), read.arguments, sink, session.interrupt());
}

}  // namespace rowtalk::commands
