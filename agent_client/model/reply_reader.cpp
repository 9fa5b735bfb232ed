#include "reply_reader.hpp"

#include "base/text.hpp"
#include "ollama_codec.hpp"

namespace rowtalk::model {
namespace {

/// The error that an event has in itself, its response or its choice. Null if there is none.
const Json& error_in(const Json& event) {
  const Json& error = member(event.contains("response") ? event.at("response") : event, "error");
  const Json& choices = member(event, "choices");
  const bool has_choice = choices.is_array() && !choices.empty();
  return error.is_null() && has_choice ? member(choices.front(), "error") : error;
}

/// The person's limit on the tokens of a reply, if there is one.
std::optional<int64_t> token_limit_of(const Endpoint& endpoint) {
  const Json fields = parse_json(endpoint.settings().body);
  for (const char* name : {"max_tokens", "max_completion_tokens", "max_output_tokens"}) {
    if (const auto limit = integer_member(fields, name)) return limit;
  }
  return std::nullopt;
}

}  // namespace

bool ReplyReader::feed(std::string_view bytes) {
  if (api_ != Api::ollama) {
    events_.feed(bytes);
    return !over();
  }
  for (const char byte : bytes) {  // One JSON object per line.
    ndjson_line_ += byte;
    if (byte == '\n') take_event("", std::exchange(ndjson_line_, {}));
  }
  return !over();
}

std::optional<Complaint> ReplyReader::end(const net::HttpResponse& response) {
  events_.finish();
  if (saw_event_ || !response.failure.empty()) return complaint_;
  // Some gateways ignore the request to stream.
  if (!trim(response.body).starts_with('{')) {
    fail(ErrorKind::failed, "What {} sent is not a model's reply. Check the address ({}).",
         endpoint_.shown_url(), endpoint_.settings().address_origin);
  }
  take_event("", response.body);
  assembler_.close();
  return complaint_;
}

Reply ReplyReader::finish(const net::HttpResponse& response) {
  if (!assembler_.complete()) {
    fail(ErrorKind::failed, "The model's reply broke off{}, and no call in it was run. Try again.",
         response.failure.empty() ? "" : " (" + response.failure + ")");
  }
  Reply reply = std::move(assembler_).finish(token_limit_of(endpoint_));
  // Reasoning is refused without the item that it led to, which a cut may have taken.
  if (api_ == Api::responses && !reply.cut_off) reply.state.json = responses_.state();
  return reply;
}

void ReplyReader::take_event(std::string_view name, std::string_view data) {
  saw_event_ = true;
  if (over()) return;
  if (name == "error") {
    complaint_.emplace(data);
    return;
  }
  if (trim(data) == "[DONE]") {
    if (api_ == Api::chat) assembler_.close();
    return;
  }
  ParsedJson event;
  try {
    event = parse_json_noting_loss(data);
  } catch (const Error& error) {
    // Skipping it could drop the middle of a statement.
    fail(ErrorKind::failed, "{} sent a garbled reply. {}", endpoint_.shown_url(),
         endpoint_.without_secrets(error.what()));
  }
  const Json& json = event.value;
  if (const Json& error = error_in(json); !error.is_null()) {
    complaint_.emplace(dump(error));
  } else if (text_member(json, "object") == "error" || text_member(json, "type") == "error") {
    complaint_.emplace(data);
  } else {
    if (api_ == Api::ollama) event.value = decode_ollama_chunk(json);
    const auto text =
        api_ == Api::responses ? responses_.add(event) : assembler_.add(event.value, event.loss);
    if (!text.empty()) on_text_(text);
  }
}

}  // namespace rowtalk::model
