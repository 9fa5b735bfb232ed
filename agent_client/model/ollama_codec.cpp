#include "ollama_codec.hpp"

#include <map>

#include "base/json.hpp"

namespace rowtalk::model {
namespace {

/// Removes the member `key` and returns its value, or null.
Json extract_member(Json& object, const char* key) {
  Json value = member(object, key);
  object.erase(key);
  return value;
}

void convert_messages(Json& messages) {
  std::map<std::string, std::string> tool_names;  // By call id.
  for (Json& message : messages) {
    if (message.contains("reasoning")) message["thinking"] = extract_member(message, "reasoning");
    if (message.contains("tool_call_id")) {
      message["tool_name"] = tool_names[text_member(message, "tool_call_id")];
    }
    if (!message.contains("tool_calls")) continue;
    for (Json& call : message["tool_calls"]) {
      Json& function = call["function"];
      tool_names[text_member(call, "id")] = text_member(function, "name");
      function["arguments"] = parse_json_noting_loss(text_member(function, "arguments")).value;
    }
  }
}

double get_milliseconds(const Json& line, const char* key) {
  return static_cast<double>(integer_member(line, key).value_or(0)) / 1e6;
}

}  // namespace

Json encode_for_ollama(Json chat_request, int64_t window) {
  Json& body = chat_request;
  Json options = {{"num_ctx", window}};
  for (const auto& [field, option] :
       {std::pair("temperature", "temperature"), std::pair("top_p", "top_p"),
        std::pair("seed", "seed"), std::pair("stop", "stop"),
        std::pair("frequency_penalty", "frequency_penalty"),
        std::pair("presence_penalty", "presence_penalty"), std::pair("max_tokens", "num_predict"),
        std::pair("max_completion_tokens", "num_predict")}) {
    if (body.contains(field)) options[option] = extract_member(body, field);
  }
  if (member(options, "stop").is_string()) options["stop"] = Json::array({options["stop"]});
  if (member(body, "options").is_object()) options.update(body["options"]);
  if (const Json effort = extract_member(body, "reasoning_effort"); effort.is_string()) {
    body["think"] = effort == "none" ? Json(false) : effort;
  }
  const Json format = extract_member(body, "response_format");
  if (text_member(format, "type").starts_with("json")) {
    const Json& schema = member(member(format, "json_schema"), "schema");
    body["format"] = schema.is_null() ? Json("json") : schema;
  }
  body.erase("stream_options");
  convert_messages(body["messages"]);
  // Truncating the prompt or shifting the window could each discard the user's request.
  body.update({{"options", std::move(options)}, {"truncate", false}, {"shift", false}});
  return chat_request;
}

Json decode_ollama_chunk(const Json& line) {
  Json delta = member(line, "message");
  if (delta.contains("thinking")) delta["reasoning"] = extract_member(delta, "thinking");
  const Json choice = {{"delta", delta}, {"finish_reason", member(line, "done_reason")}};
  Json chunk = {{"choices", Json::array({choice})}};
  if (member(line, "done") == true) {
    chunk["usage"] = {{"prompt_tokens", member(line, "prompt_eval_count")},
                      {"completion_tokens", member(line, "eval_count")}};
    chunk["timings"] = {{"prompt_ms", get_milliseconds(line, "prompt_eval_duration")},
                        {"predicted_ms", get_milliseconds(line, "eval_duration")}};
  }
  return chunk;
}

}  // namespace rowtalk::model
