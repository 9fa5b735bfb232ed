#include "responses_decoder.hpp"

#include <utility>

namespace rowtalk::model {
namespace {

Json chunk_with(const char* key, const Json& value) {
  return {{"choices", Json::array({Json{{key, value}}})}};
}

}  // namespace

std::string ResponsesDecoder::add(const ParsedJson& event) {
  const Json& json = event.value;
  const std::string& type = text_member(json, "type");
  if (type == "response.output_text.delta" || type == "response.refusal.delta") {
    streams_text_ = true;
    return add_text(text_member(json, "delta"));
  }
  if (type == "response.output_item.done") return add_item(member(json, "item"), event.loss);
  if (type == "response.completed" || type == "response.incomplete" || type == "response.failed") {
    Json response = member(json, "response");
    if (!response.is_object()) response = Json::object();
    if (type != "response.completed" || !response.contains("status")) {
      response["status"] = type.substr(type.find('.') + 1);
    }
    return end(response, event.loss);
  }
  return text_member(json, "object") == "response" ? end(json, event.loss) : "";
}

std::string ResponsesDecoder::add_text(std::string text) {
  if (text.empty()) return "";
  if (std::exchange(between_messages_, false) && has_text_) text.insert(0, "\n\n");
  has_text_ = true;
  return assembler_.add(chunk_with("delta", {{"content", text}}));
}

std::string ResponsesDecoder::add_item(const Json& item, const std::string& loss) {
  items_.push_back(item);
  const std::string& type = text_member(item, "type");
  const std::string& status = text_member(item, "status");
  if (type != "reasoning" && (status == "incomplete" || status == "in_progress")) {
    has_unfinished_item_ = true;
  }
  if (type == "function_call") {
    const Json call = {
        {"index", items_.size()}, {"id", member(item, "call_id")}, {"function", item}};
    assembler_.add(chunk_with("delta", {{"tool_calls", Json::array({call})}}), loss);
  }
  if (type != "message") return "";
  std::string text;
  for (const Json& part : member(item, "content")) {
    if (!streams_text_) text += add_text(text_member(part, "text") + text_member(part, "refusal"));
  }
  between_messages_ = true;
  return text;
}

std::string ResponsesDecoder::end(const Json& response, const std::string& loss) {
  std::string text;
  if (items_.empty()) {
    for (const Json& item : member(response, "output")) text += add_item(item, loss);
  }
  const std::string& status = text_member(response, "status");
  std::string reason = status == "completed" ? "stop" : "error";
  if (status == "incomplete" || (status == "completed" && has_unfinished_item_)) reason = "length";
  if (text_member(member(response, "incomplete_details"), "reason") == "content_filter") {
    reason = "content_filter";
  }
  Json last = chunk_with("finish_reason", reason);
  const Json& usage = member(response, "usage");
  last["usage"] = {{"prompt_tokens", member(usage, "input_tokens")},
                   {"completion_tokens", member(usage, "output_tokens")}};
  assembler_.add(last);
  assembler_.close();
  return text;
}

std::string ResponsesDecoder::state() const {
  return items_.empty() ? "" : dump({{"items", items_}});
}

}  // namespace rowtalk::model
