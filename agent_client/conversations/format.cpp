#include "format.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"

namespace rowtalk::conversations {
namespace {

using Role = model::Message::Role;

constexpr const char* kVersionKey = "rowtalk_conversation";
constexpr int kVersion = 1;
constexpr std::array<std::pair<Role, std::string_view>, 3> kRoles = {
    {{Role::user, "user"}, {Role::assistant, "assistant"}, {Role::tool, "tool"}}};

[[noreturn]] void fail_as_damaged() { fail(ErrorKind::failed, "it is damaged"); }

void add_unless_empty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

}  // namespace

std::string encode_header(const std::string& databases) {
  return dump({{kVersionKey, kVersion}, {"databases", databases}}) + '\n';
}

std::string decode_header(std::string_view line) {
  const Json header = parse_json_if_valid(line).value_or(Json());
  const std::optional<int64_t> version = integer_member(header, kVersionKey);
  if (!version) fail_as_damaged();
  if (*version > kVersion) fail(ErrorKind::failed, "it is from a newer Rowtalk");
  return text_member(header, "databases");
}

std::string encode_message(const model::Message& message) {
  const auto* role = std::ranges::find(kRoles, message.role, &decltype(kRoles)::value_type::first);
  Json json = {{"role", role->second}, {"text", message.text}};
  for (const model::ToolCall& call : message.calls) {
    Json entry = {{"id", call.id}, {"name", call.name}, {"arguments", call.arguments}};
    add_unless_empty(entry, "defect", call.defect);
    json["calls"].push_back(std::move(entry));
  }
  add_unless_empty(json, "call_id", message.call_id);
  add_unless_empty(json, "source", message.state.source);
  add_unless_empty(json, "state", message.state.json);
  return dump(json) + '\n';
}

model::Message decode_message(std::string_view line) {
  const Json json = parse_json_if_valid(line).value_or(Json());
  const auto* role =
      std::ranges::find(kRoles, text_member(json, "role"), &decltype(kRoles)::value_type::second);
  if (role == kRoles.end()) fail_as_damaged();
  model::Message message{.role = role->first,
                         .text = text_member(json, "text"),
                         .call_id = text_member(json, "call_id"),
                         .state = {text_member(json, "source"), text_member(json, "state")}};
  for (const Json& call : member(json, "calls")) {
    message.calls.push_back({text_member(call, "id"), text_member(call, "name"),
                             text_member(call, "arguments"), text_member(call, "defect")});
  }
  return message;
}

}  // namespace rowtalk::conversations
