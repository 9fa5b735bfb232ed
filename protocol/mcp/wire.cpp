#include "wire.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "mcp/jsonrpc.hpp"

namespace rowtalk::mcp::wire {
namespace {

/// A content block as text. Of one that is not text, says what it was.
std::string text_of(const Json& block) {
  const std::string& type = text_member(block, "type");
  if (type == "text") return text_member(block, "text");
  const Json& item = type == "resource" ? member(block, "resource") : block;
  std::vector<std::string> facts = {type};
  for (const char* key : {"name", "uri", "mimeType", "description"}) {
    if (const std::string& fact = text_member(item, key); !fact.empty()) facts.push_back(fact);
  }
  if (type == "resource_link") return fmt::format("[{}]", join(facts, ", "));
  if (member(item, "text").is_string()) {
    return fmt::format("[{}]\n{}", join(facts, ", "), text_member(item, "text"));
  }
  return fmt::format("[{}: left out, as it is not text]", join(facts, ", "));
}

/// Whether `text` says what `structured` does, as it should: as JSON, or as its only member.
bool repeats(const std::string& text, const Json& structured) {
  const auto is_it = [&](const Json& value) {
    return value == text || parse_json_if_valid(text) == std::optional(value);
  };
  return is_it(structured) || (structured.size() == 1 && is_it(structured.front()));
}

}  // namespace

bool is_legacy_version(std::string_view version) {
  return std::ranges::find(kLegacyVersions, version) != kLegacyVersions.end();
}

Json supported_versions() {
  Json versions = kLegacyVersions;
  versions.insert(versions.begin(), kModernVersion);
  return versions;
}

jsonrpc::RpcError unsupported_version(std::string_view requested) {
  return {jsonrpc::kUnsupportedVersion,
          "Unsupported protocol version.",
          {{"supported", supported_versions()}, {"requested", requested}}};
}

Json encode(const Implementation& implementation) {
  return {{"name", implementation.name}, {"version", implementation.version}};
}

Json encode(const Tool& tool) {
  return {{"name", tool.name},
          {"title", tool.title},
          {"description", tool.description},
          {"inputSchema", parse_json(tool.input_schema)},
          {"annotations",
           {{"readOnlyHint", tool.read_only},
            {"destructiveHint", tool.destructive},
            {"idempotentHint", tool.idempotent},
            {"openWorldHint", tool.open_world}}}};
}

Tool decode_tool(const Json& json) {
  const Json& hints = member(json, "annotations");
  return {.name = text_member(json, "name"),
          .title = text_member(json, "title"),
          .description = text_member(json, "description"),
          .input_schema = dump(member(json, "inputSchema")),
          .read_only = member(hints, "readOnlyHint") == true,
          .destructive = member(hints, "destructiveHint") != false,
          .idempotent = member(hints, "idempotentHint") == true,
          .open_world = member(hints, "openWorldHint") != false};
}

bool announces_tool_changes(const Json& result) {
  return member(member(member(result, "capabilities"), "tools"), "listChanged") == true;
}

ToolResult decode_tool_result(const Json& json) {
  ToolResult result;
  for (const Json& block : member(json, "content")) {
    if (!result.text.empty()) result.text += '\n';
    result.text += text_of(block);
  }
  if (const Json& structured = member(json, "structuredContent");
      !structured.is_null() && !repeats(result.text, structured)) {
    result.text.append(result.text.empty() ? "" : "\n").append(dump(structured));
  }
  if (member(json, "isError") == true) {
    result.error = error_kind_named(text_member(member(json, "_meta"), kErrorKindKey));
  }
  return result;
}

std::string cancellation_of(const Json& id) {
  return jsonrpc::encode_notification("notifications/cancelled", dump({{"requestId", id}}));
}

bool can_show_forms(const Json& client_capabilities) {
  const Json& modes = member(client_capabilities, "elicitation");
  return modes.is_object() && (modes.contains("form") || !modes.contains("url"));
}

Json approval_request(std::string_view message) {
  // No default: some hosts accept an untouched form without showing it.
  const Json approve = {{"type", "boolean"}, {"title", "Approve"}};
  return {{"message", message},
          {"requestedSchema",
           {{"type", "object"},
            {"properties", {{"approve", approve}}},
            {"required", Json::array({"approve"})}}}};
}

std::optional<std::string> approval_message(const Json& params) {
  const Json& fields = member(member(params, "requestedSchema"), "properties");
  if (fields.size() != 1 || text_member(member(fields, "approve"), "type") != "boolean") return {};
  return text_member(params, "message");
}

Json approval_answer(bool approved) {
  if (!approved) return {{"action", "decline"}};
  return {{"action", "accept"}, {"content", {{"approve", true}}}};
}

bool is_approval(const Json& answer) {
  return text_member(answer, "action") == "accept" &&
         member(member(answer, "content"), "approve") == true;
}

}  // namespace rowtalk::mcp::wire
