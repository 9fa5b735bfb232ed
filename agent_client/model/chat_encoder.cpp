#include "base/json.hpp"
#include "encoder.hpp"

namespace rowtalk::model {
namespace {

Json function(Json details) { return {{"type", "function"}, {"function", std::move(details)}}; }

/// Adds what the provider sent with a message or a call, under the keys that it used.
void echo(const Json& state, const Dialect& dialect, Json& json) {
  if (!state.is_object()) return;
  for (const auto& field : state.items()) {
    if (!dialect.dropped.contains(field.key())) json.emplace(field.key(), Json(field.value()));
  }
}

Json encode(const Message& message, const Dialect& dialect) {
  Json json = {{"role", name_of(message.role)}, {"content", message.text}};
  if (message.text.empty() && !dialect.refuses_null_text) json["content"] = nullptr;
  if (message.role == Message::Role::tool) json["tool_call_id"] = message.call_id;
  if (message.role != Message::Role::assistant) return json;

  const Json state = parse_json_if_valid(message.state.json).value_or(nullptr);
  echo(member(state, "message"), dialect, json);
  if (dialect.needs_reasoning) echo({{"reasoning_content", " "}}, dialect, json);
  for (const ToolCall& call : message.calls) {
    Json encoded = function({{"name", call.name}, {"arguments", call.arguments}});
    encoded["id"] = call.id;
    Json& calls = json["tool_calls"];
    echo(member(member(state, "calls"), std::to_string(calls.size())), dialect, encoded);
    // Gemini signs only the first of parallel calls, and takes this word for one it did not make.
    if (dialect.needs_signatures && calls.empty()) {
      const Json google = {{"thought_signature", "skip_thought_signature_validator"}};
      echo({{"extra_content", {{"google", google}}}}, dialect, encoded);
    }
    calls.push_back(std::move(encoded));
  }
  return json;
}

}  // namespace

Json encode_for_chat(const Request& request, const Json& fields, const Dialect& dialect) {
  Json body = {{"stream", true}, {"stream_options", {{"include_usage", true}}}};
  if (!request.reply_schema.empty()) body["response_format"] = encode_format(request.reply_schema);
  settle_fields(body, fields, dialect);
  if (dialect.reasoning_off) settle_fields(body, {{"reasoning_effort", "none"}}, dialect);
  for (const mcp::Tool& tool : request.tools) {
    body["tools"].push_back(function(encode_function(tool)));
  }
  for (const Message& message : request.messages) {
    body["messages"].push_back(encode(message, dialect));
  }
  return body;
}

}  // namespace rowtalk::model
