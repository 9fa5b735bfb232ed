#include "encoder.hpp"

#include <array>
#include <map>

#include "base/json.hpp"
#include "base/text.hpp"
#include "ollama_codec.hpp"
#include "plain_schema.hpp"

namespace rowtalk::model {
namespace {

/// kCallIdLength letters and digits that depend on `text` alone.
std::string digest(std::string_view text) {
  constexpr std::string_view kLetters =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::string letters;
  for (size_t hash = std::hash<std::string_view>()(text); letters.size() < kCallIdLength;
       hash /= kLetters.size()) {
    letters += kLetters[hash % kLetters.size()];
  }
  return letters;
}

std::vector<Message> fitted(std::span<const Message> history, const Endpoint& endpoint,
                            const Dialect& dialect) {
  std::vector<Message> messages(history.begin(), history.end());
  const std::string source = endpoint.identity();
  std::map<std::string, std::string> sent_ids;  // For the newest call that had each id.
  size_t calls = 0;
  for (Message& message : messages) {
    const bool is_own = message.state.source == source;
    if (!is_own || dialect.refuses_state) message.state = {};
    if (trim(message.text).empty()) message.text = message.calls.empty() ? "(empty)" : "";
    if (message.role == Message::Role::tool) message.call_id = sent_ids[message.call_id];
    for (ToolCall& call : message.calls) {
      // Another provider's ids may have a form that this one refuses, or repeat in every reply.
      const std::string other = digest(fmt::format("{} {}", ++calls, call.id));
      call.id = sent_ids[call.id] = is_own && !dialect.short_ids ? call.id : other;
    }
  }
  return messages;
}

/// The person's fields, with the token limit under the name that this endpoint takes.
Json own_fields(const Endpoint& endpoint, const Dialect& dialect) {
  Json fields = parse_json(endpoint.settings().body);
  fields["model"] = endpoint.settings().model;
  const std::string wanted =
      dialect.api == Api::responses ? "max_output_tokens" : dialect.token_limit_name;
  for (const char* name : {"max_tokens", "max_completion_tokens"}) {
    if (wanted.empty() || wanted == name || !fields.contains(name)) continue;
    Json limit = std::move(fields[name]);
    fields.erase(name);
    fields[wanted] = std::move(limit);
  }
  return fields;
}

}  // namespace

const char* name_of(Message::Role role) {
  constexpr std::array kRoles = {"system", "user", "assistant", "tool"};
  return kRoles.at(static_cast<size_t>(role));
}

Json encode_function(const mcp::Tool& tool) {
  return {{"name", tool.name},
          {"description", tool.description},
          {"parameters", parse_json(tool.input_schema)}};
}

Json encode_format(std::string_view schema) {
  return {{"type", "json_schema"},
          {"json_schema", {{"name", "reply"}, {"schema", parse_json(schema)}}}};
}

void settle_fields(Json& body, const Json& fields, const Dialect& dialect) {
  body.merge_patch(fields);
  for (const std::string& field : dialect.dropped) body.erase(field);
  if (member(body, "stream") != true) body.erase("stream_options");
}

std::string encode_request(const Request& request, const Endpoint& endpoint,
                           const Dialect& dialect) {
  const std::vector<Message> messages = fitted(request.messages, endpoint, dialect);
  std::vector<mcp::Tool> tools(request.tools.begin(), request.tools.end());
  for (mcp::Tool& tool : tools) {
    if (dialect.plain_schemas) tool.input_schema = plain_schema(tool.input_schema);
  }
  const auto encode = dialect.api == Api::responses ? encode_for_responses : encode_for_chat;
  Json body =
      encode({messages, tools, request.reply_schema}, own_fields(endpoint, dialect), dialect);
  if (dialect.api == Api::ollama) body = encode_for_ollama(std::move(body), dialect.ollama_window);
  return dump(body);
}

}  // namespace rowtalk::model
