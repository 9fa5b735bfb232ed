#include <algorithm>

#include "base/json.hpp"
#include "encoder.hpp"

namespace rowtalk::model {
namespace {

bool is_call(const Json& item) { return text_member(item, "type") == "function_call"; }

/// The items that a message came as, if they still stand for it; otherwise ones made from it.
Json items_of(const Message& message) {
  Json items = member(parse_json_if_valid(message.state.json).value_or(nullptr), "items");
  if (!items.is_array() ||
      std::count_if(items.begin(), items.end(), is_call) != std::ssize(message.calls)) {
    items = Json::array();
    if (!message.text.empty()) {
      // The type is optional, but not for llama-server.
      items.push_back(
          {{"type", "message"}, {"role", name_of(message.role)}, {"content", message.text}});
    }
    items.insert(items.end(), message.calls.size(), {{"type", "function_call"}});
  }
  auto call = message.calls.begin();
  for (Json& item : items) {
    if (!is_call(item)) continue;
    // Ours, which are the same unless the provider's were ones that it would not take back.
    item.update({{"call_id", call->id}, {"name", call->name}, {"arguments", call->arguments}});
    ++call;
  }
  return items;
}

/// The `response_format` that Chat Completions would get, if any. Here its details stand beside its
/// type.
Json format_of(const Request& request, const Json& fields) {
  Json format = request.reply_schema.empty() ? Json() : encode_format(request.reply_schema);
  if (fields.contains("response_format")) format.merge_patch(fields["response_format"]);
  if (!format.is_object()) return format;
  const Json details = member(format, "json_schema");
  format.erase("json_schema");
  if (member(format, "type") == "json_schema" && details.is_object()) {
    format.update(details);
    format.emplace("strict", false);
  }
  return format;
}

}  // namespace

Json encode_for_responses(const Request& request, const Json& fields, const Dialect& dialect) {
  // With nothing stored at the provider, reasoning has to travel with the conversation.
  Json body = {{"stream", true},
               {"store", false},
               {"include", Json::array({"reasoning.encrypted_content"})}};
  if (Json format = format_of(request, fields);
      !format.is_null() && !dialect.dropped.contains("response_format")) {
    body["text"]["format"] = std::move(format);
  }
  settle_fields(body, fields, dialect);
  body.erase("response_format");
  const auto move_field = [&](const char* chat_name, const char* object, const char* name) {
    if (const Json value = member(body, chat_name); !value.is_null()) {
      settle_fields(body, {{object, {{name, value}}}, {chat_name, nullptr}}, dialect);
    }
  };
  move_field("reasoning_effort", "reasoning", "effort");
  move_field("verbosity", "text", "verbosity");
  for (const mcp::Tool& tool : request.tools) {
    // Strict, which is the default here, would make every optional argument required.
    Json function = {{"type", "function"}, {"strict", false}};
    function.update(encode_function(tool));
    body["tools"].push_back(std::move(function));
  }
  Json input = Json::array();
  for (const Message& message : request.messages) {
    if (message.role == Message::Role::system && !body.contains("instructions")) {
      body["instructions"] = message.text;
    } else if (message.role == Message::Role::tool) {
      input.push_back({{"type", "function_call_output"},
                       {"call_id", message.call_id},
                       {"output", message.text}});
    } else {
      for (Json& item : items_of(message)) input.push_back(std::move(item));
    }
  }
  body["input"] = std::move(input);
  return body;
}

}  // namespace rowtalk::model
