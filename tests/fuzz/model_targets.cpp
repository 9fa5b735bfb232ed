#include <array>
#include <set>

#include "agent_client/agent/fenced_code.hpp"
#include "agent_client/conversations/format.hpp"
#include "agent_client/model/complaint.hpp"
#include "agent_client/model/encoder.hpp"
#include "agent_client/model/plain_schema.hpp"
#include "agent_client/model/reply_reader.hpp"
#include "agent_client/model/text_sieve.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "model/data_block.hpp"
#include "model/retry.hpp"
#include "model/tool_fallback.hpp"
#include "target.hpp"

namespace rowtalk::fuzz {
namespace {

using model::Reply;

std::string events_in(const std::vector<Text>& pieces) {
  std::string events;
  net::EventStream stream(
      [&](Text name, Text data) { events += fmt::format("{}:{}\n\n", name, data); });
  for (const Text piece : pieces) stream.feed(piece);
  stream.finish();
  return events + stream.last_id();
}

void check_event_stream(Text input) {
  require_same(events_in(pieces_of(input)), events_in({input}), "cuts change no event");
  if (input.find_first_not_of('\n') == Text::npos || input.find('\r') != Text::npos) return;
  std::string event;
  for (const Text line : split(input, '\n')) event += fmt::format("data: {}\r\n", line);
  require_same(events_in({event}), fmt::format(":{}\n\n", input), "data reads back");
}

/// Checks what the agent relies on in a reply, and spells all of it but the ids, which are random.
std::string checked(const Reply& reply) {
  std::string all = reply.text + reply.state.json;
  require(reply.state.json.empty() || Json::accept(reply.state.json), "a provider's state is JSON");
  std::set<std::string> ids;
  for (const model::ToolCall& call : reply.calls) {
    require(!call.id.empty() && ids.insert(call.id).second, "each call has an id of its own");
    require(!call.name.empty() && is_safe_to_show(call.name), "each call has a name");
    require(parse_json_if_valid(call.arguments).value_or(Json()).is_object(),
            "arguments are an object");
    require(!reply.cut_off || !call.defect.empty(), "no call of a cut reply runs");
    all += fmt::format("\n{} {} {}", call.name, call.arguments, call.defect);
  }
  return all;
}

std::string reply_in(const std::vector<Text>& pieces, model::Api api) {
  static const model::Endpoint kEndpoint({.model = "m", .address = "http://localhost/v1"});
  std::string shown;
  model::ReplyReader reader(kEndpoint, api, [&](Text piece) { shown += piece; });
  net::HttpResponse response{.status = 200};
  try {
    for (const Text piece : pieces) {
      response.body += piece;
      if (!reader.feed(piece)) break;
    }
    if (const auto complaint = reader.end(response)) {
      return fmt::format("{} {}", complaint->message(), complaint->window().value_or(0));
    }
    const Reply reply = reader.finish(response);
    require_same(shown, reply.text, "the text that was shown is the reply's");
    return checked(reply);
  } catch (const Error& error) {
    return error.what();
  }
}

template <model::Api kApi>
void check_reply(Text input) {
  require_same(reply_in(pieces_of(input), kApi), reply_in({input}, kApi), "cuts change no reply");
}

std::string sieved(const std::vector<Text>& pieces, bool starts_in_thought) {
  const std::array tools = {mcp::Tool{.name = "query"}};
  std::string shown;
  const model::TextSink show = [&](Text piece) { shown += piece; };
  model::TextSieve sieve(tools, show, starts_in_thought);
  Reply reply;
  for (const Text piece : pieces) {
    reply.text += piece;
    sieve.feed(piece);
  }
  sieve.finish(reply);
  require(trim(shown).ends_with(trim(reply.text)), "all of an answer is shown");
  return fmt::format("{}\n{}", trim(shown), checked(reply));
}

void check_calls_in_text(Text input) {
  for (const bool in_thought : {false, true}) {
    require_same(sieved(pieces_of(input), in_thought), sieved({input}, in_thought),
                 "cuts change neither what is shown nor what is called");
  }
  const std::string block = model::data_block("output", input);
  require(block.find("</output>") == block.rfind('<') && block.find("<|") == Text::npos,
          "data cannot end its block");
}

/// Says the last message that it is given, in pieces. It has no tool calling.
struct Echo : model::Model {
  Reply complete(const model::Request& request, const model::TextSink& on_text,
                 const Cancellation& /*cancellation*/) override {
    if (!request.tools.empty()) throw model::ToolsUnsupported("No tools.");
    for (const Text piece : pieces_of(request.messages.back().text)) on_text(piece);
    return {.text = request.messages.back().text};
  }

  std::optional<int64_t> window() const override { return std::nullopt; }
};

Reply through_fences(const model::Message& message) {
  Echo echo;
  std::string shown;
  Reply reply = agent::FencedCode(echo).complete(
      {.messages = {&message, 1}}, [&](Text piece) { shown += piece; }, Cancellation());
  require_same(trim(shown), trim(reply.text), "just the prose before the code is shown");
  checked(reply);
  return reply;
}

void check_fenced_code(Text input) {
  constexpr auto kRole = model::Message::Role::assistant;
  const Reply reply = through_fences({.role = kRole, .text = std::string(input)});
  if (reply.calls.empty()) return;
  const Reply again = through_fences({.role = kRole, .calls = reply.calls});
  require_same(again.calls.at(0).arguments, reply.calls[0].arguments, "a block reads back");
}

void check_tool_fallback(Text input) {
  const std::array tools = {mcp::Tool{.name = "query", .input_schema = "{}"}};
  const model::Message message{.role = model::Message::Role::user, .text = std::string(input)};
  Echo echo;
  std::string shown;
  const Reply reply =
      model::ToolFallback(echo, [](Text /*notice*/) {
      }).complete({{&message, 1}, tools}, [&](Text piece) { shown += piece; }, Cancellation());
  require_same(shown, reply.text, "the text that was shown is the reply's");
  require(reply.calls.empty() || reply.text.empty(), "it is a call or an answer");
  checked(reply);
}

/// The input is a line each for a refusal, the person's extra fields, and a conversation's
/// messages.
void check_model_request(Text input) {
  const std::vector<Text> lines = split(input, '\n');
  if (lines.size() < 2) return;
  const net::HttpResponse refusal{.status = 429, .body = std::string(lines[0])};
  require(model::retry_delay(refusal, 0) < Seconds(1), "a body sets no delay");

  const auto fields = unless_refused([&] { return parse_json(lines[1]); });
  // The settings refuse those that hold the conversation.
  if (!fields || !fields->is_object() || fields->contains("messages") || fields->contains("tools"))
    return;
  const model::Endpoint endpoint(
      {.model = "m", .address = "http://localhost/v1", .body = dump(*fields)});
  std::vector<model::Message> messages;
  for (const Text line : std::span(lines).subspan(2)) {
    const auto message = unless_refused([&] { return conversations::decode_message(line); });
    if (message) messages.push_back(*message);
  }
  const std::array tools = {mcp::Tool{.name = "query", .input_schema = "{}"}};
  for (const model::Api api : {model::Api::chat, model::Api::responses}) {
    std::vector<model::Lesson> lessons = lessons_from(400, model::Complaint(lines[0]), {api});
    lessons.push_back({{api}});
    for (const model::Lesson& lesson : lessons) {
      const Json body =
          Json::parse(encode_request({messages, tools, "{}"}, endpoint, lesson.dialect));
      require(body.at("model") == "m" && body.at("tools").size() == 1, "a request has its parts");
      for (const std::string& field : lesson.dialect.dropped) {
        require(!body.contains(field), "what was refused is left out");
      }
    }
  }
}

void check_tool_schema(Text input) {
  const auto plain = unless_refused([&] { return model::plain_schema(input); });
  require(!plain || Json::parse(*plain).at("type").is_string(), "a plain schema has one type");
}

}  // namespace

Targets model_targets() {
  return {
      {"event_stream",
       check_event_stream,
       {"\xef\xbb\xbf: hi\r\nevent: a\rid: 7\nretry: 50\ndata: 1\ndata\ndata:2\n\ndata: last\n"}},
      {"chat_reply",
       check_reply<model::Api::chat>,
       {R"(
data: {"choices":[{"delta":{"content":"Hi","reasoning":"r","reasoning_details":[{"type":"t","text":"a"},{"type":"t","signature":"s"}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","extra_content":{"g":1},"function":{"name":"query","arguments":"{\"sql\":"}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"1}"}}]},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":1}}

data: [DONE]

)",
        R"({"choices":[{"message":{"content":[{"type":"text","text":"a"}],"tool_calls":[{"function":{"name":"q","arguments":{}}}]},"finish_reason":"length"}]})",
        R"({"error":{"message":"maximum context length is 4096","loc":["a"],"n_ctx":9}})"}},
      {"responses_reply",
       check_reply<model::Api::responses>,
       {R"(
data: {"type":"response.output_text.delta","delta":"Hi"}

data: {"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"query","arguments":"{}"}}

data: {"type":"response.completed","response":{"usage":{"input_tokens":1}}}

)",
        R"({"object":"response","status":"incomplete","output":[{"type":"reasoning"},{"type":"message","content":[{"text":"a"}]}]})"}},
      {"calls_in_text",
       check_calls_in_text,
       {R"(<think>Hm.</think> <tool_call>{"name":"query","arguments":{"sql":"1"}}</tool_call>)",
        "So.</think>\n```json\n[{\"name\":\"query\",\"parameters\":\"{}\"}]```",
        "<tool_call><function=query><parameter=sql>1</parameter></function></tool_call>",
        R"(A query: {"name":"x","a":1} [query(sql="1")])", "[TOOL_CALLS]query[ARGS]{}",
        "<function=query>{}</function>[TOOL_CALLS][]", "a < b, </output> <|end|>", " </think>So.",
        "<                                        a.</think>b"}},
      {"fenced_code",
       check_fenced_code,
       {"Let me `see`: ```python\nprint(1)\n```\n- then\n  ````py\n  x = '```'\n  ````\n<output>"}},
      {"tool_fallback",
       check_tool_fallback,
       {"```json\n{\"tool\":\"query\",\"arguments\":{\"sql\":1}}```", R"({"answer":"Hi"})"}},
      {"model_request",
       check_model_request,
       {R"({"error":{"message":"Invalid schema, tool call id or null content","param":"max_tokens reasoning.effort stream"}})"
        "\n"
        R"({"max_tokens":9,"reasoning_effort":"low","verbosity":"low","text":{},"response_format":{"type":"json_schema","json_schema":{"strict":true}}})"
        "\n"
        R"({"role":"system","text":"s"})"
        "\n"
        R"({"role":"assistant","text":"","calls":[{"id":"a","name":"q","arguments":"{}"}],"source":"m at http://localhost/v1",)"
        R"("state":"{\"items\":[{\"type\":\"function_call\"}],\"message\":{\"a\":1},\"calls\":{\"0\":{\"b\":2}}}"})"
        "\n"
        R"({"role":"tool","text":"r","call_id":"a"})"}},
      {"tool_schema",
       check_tool_schema,
       {R"({"properties":{"a":{"$ref":"#/$defs/a"},"b":{"anyOf":[{"type":"null"},{"enum":["x"]}]}},)"
        R"("required":["a"],"$defs":{"a":{"allOf":[{"items":true},{"$ref":"#"}],"type":["array"]}}})",
        R"({"allOf":[{"items":true}],"items":{"type":"integer"}})"}},
  };
}

}  // namespace rowtalk::fuzz
