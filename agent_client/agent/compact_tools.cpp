#include "compact_tools.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk::agent {
namespace {

using model::Message;
using model::ToolCall;
using Role = Message::Role;

/// A CPU reads this much in about ten seconds.
constexpr size_t kMaxRowBytes = 800;

constexpr std::string_view kRetryInstruction = "If the SQL was wrong, write it again, correctly.";

constexpr std::string_view kReadUsage =
    "runs SQL. For a question, write one SELECT of only the columns asked for.";
constexpr std::string_view kWriteUsage =
    " For a change, write every statement that it needs, separated by semicolons.";

/// Returns a tool whose one argument has the tool's name, which ToolFallback writes in short form.
mcp::Tool make_tool(const char* name, const Json& argument_schema, std::string_view example,
                    std::string_view usage, const std::vector<std::string>& databases) {
  Json schema = {{"type", "object"}, {"additionalProperties", false}};
  const bool needs_database = !databases.front().empty();
  if (needs_database) schema["properties"]["database"]["enum"] = databases;
  schema["properties"][name] = argument_schema;
  for (const auto& property : schema["properties"].items()) {
    schema["required"].push_back(property.key());
  }
  return {.name = name,
          .description =
              fmt::format(R"({{{}"{}":{}}} {})", needs_database ? R"("database":"...",)" : "", name,
                          example, usage),
          .input_schema = dump(schema)};
}

void rename_argument(ToolCall& call, const char* old_key, const char* new_key) {
  Json arguments = parse_json_noting_loss(call.arguments).value;
  arguments[new_key] = Json(member(arguments, old_key));
  arguments.erase(old_key);
  call.arguments = dump(arguments);
}

/// Whether `result` reports a mistake in the SQL. A violated constraint is a fact about the data,
/// which the model must not work around.
bool is_sql_mistake(std::string_view result) {
  return !result.starts_with('{') && result.find("SQL error") != std::string::npos &&
         result.find("constraint") == std::string::npos;
}

/// Keeps the first rows of a long result, and states how many there are.
void truncate_rows(Json& result) {
  Json& rows = result["rows"];
  size_t kept_count = 0;
  for (size_t byte_count = 0; kept_count < rows.size(); ++kept_count) {
    byte_count += dump(rows[kept_count]).size();
    if (byte_count > kMaxRowBytes && kept_count > 0) break;
  }
  if (kept_count == rows.size()) return;
  rows.erase(rows.begin() + static_cast<ptrdiff_t>(kept_count), rows.end());
  result["note"] = fmt::format("Only the first {} rows are here.", kept_count);
}

/// Shortens a tool's result, and adds what to do next.
std::string rewrite_result(const std::string& text) {
  if (is_sql_mistake(text)) return fmt::format("{}\n{}", text, kRetryInstruction);
  Json result = parse_json_if_valid(text).value_or(nullptr);
  if (member(result, "changed") == Json::object() && !result.contains("change")) {
    // No instruction to retry: the model would widen the condition until some row matched.
    return "Nothing was changed: no row matched, or the values were already set. " +
           text_member(result, "hint");
  }
  if (!member(result, "rows").is_array()) return text;
  const std::string_view instruction =
      result.contains("hint") ? kRetryInstruction : "Now give the answer.";
  if (text.size() > kMaxRowBytes) truncate_rows(result);
  return fmt::format("{}\n{}", text.size() > kMaxRowBytes ? dump(result) : text, instruction);
}

std::vector<Message> convert_messages(std::span<const Message> original) {
  std::vector<Message> messages(original.begin(), original.end());
  for (Message& message : messages) {
    if (message.role == Role::tool) message.text = rewrite_result(message.text);
    for (ToolCall& call : message.calls) {
      if (call.name == "query" || call.name == "execute") call.name = "sql";
      if (call.name != "undo_change") continue;
      call.name = "undo";
      rename_argument(call, "change", "undo");
    }
  }
  return messages;
}

}  // namespace

model::Reply CompactTools::complete(const model::Request& request, const model::TextSink& on_text,
                                    const Cancellation& cancellation) {
  // Left free, a small model answers without looking at the data.
  model::Reply reply =
      inner_.complete({.messages = convert_messages(request.messages),
                       .tools = convert_tools(request.tools),
                       .allows_calls = request.allows_calls,
                       .allows_answer = request.messages.back().role == Role::tool},
                      on_text, cancellation);
  if (reply.calls.size() == 1 && reply.calls[0].name == "chat" && reply.calls[0].defect.empty()) {
    reply.text = text_member(parse_json(reply.calls[0].arguments), "chat");
    reply.calls.clear();
    on_text(reply.text);
  }
  for (ToolCall& call : reply.calls) {
    if (call.defect.empty()) resolve_call(call, cancellation);
  }
  return reply;
}

void CompactTools::prefill(const model::Request& request) {
  inner_.prefill({convert_messages(request.messages), convert_tools(request.tools)});
}

std::vector<mcp::Tool> CompactTools::convert_tools(std::span<const mcp::Tool> tools) const {
  std::vector<mcp::Tool> converted;
  if (toolbox_.offers("query")) {
    converted.push_back(
        make_tool("sql", {{"type", "string"}}, R"("...")",
                  fmt::format("{}{}", kReadUsage, toolbox_.offers("execute") ? kWriteUsage : ""),
                  toolbox_.databases()));
  }
  for (const mcp::Tool& tool : tools) {
    if (tool.name == "undo_change") {
      const Json target = parse_json(R"({"anyOf":[{"const":"last"},{"type":"integer"}]})");
      converted.push_back(make_tool("undo", target, R"("last")",
                                    "takes back the last change, or the one with a given number.",
                                    toolbox_.databases()));
    } else if (tool.name != "query" && tool.name != "execute" && tool.name != "describe_schema" &&
               tool.name != "list_changes") {
      converted.push_back(tool);
    }
  }
  converted.push_back(make_tool("chat", {{"type", "string"}}, R"("...")",
                                "is only for a greeting, or to ask which row is meant.", {""}));
  return converted;
}

void CompactTools::resolve_call(ToolCall& call, const Cancellation& cancellation) {
  Json arguments = parse_json_noting_loss(call.arguments).value;
  const std::string database = text_member(arguments, "database");
  if (call.name == "sql") {
    // Only the server can classify SQL. It reports the same error for invalid SQL in both tools.
    const bool is_read =
        !toolbox_.offers("execute") ||
        toolbox_.call_on(database, "check_sql", {{"sql", member(arguments, "sql")}}, cancellation)
                .result.text.find(R"("kind":"read")") != std::string::npos;
    call.name = is_read ? "query" : "execute";
  } else if (call.name == "undo") {
    call.name = "undo_change";
    if (member(arguments, "undo") == "last") {
      const auto number = servers::newest_to_undo(toolbox_.history(database, cancellation));
      if (!number) call.defect = "There is no change to undo.";
      arguments["undo"] = number.value_or(0);
      call.arguments = dump(arguments);
    }
    rename_argument(call, "undo", "change");
  }
}

}  // namespace rowtalk::agent
