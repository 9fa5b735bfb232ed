// What providers and local servers are reported to demand of a request. Each case is named by its
// symptom.

#include "harness/rig.hpp"
#include "model/remote_model.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using Role = model::Message::Role;

/// A call, after chunks with these deltas.
ModelResponse call_after(const std::vector<std::string>& deltas) {
  ModelResponse response;
  for (const std::string& delta : deltas) response.body += chunk(parse_json(delta));
  response.body += calls("query", sql("SELECT 1")).body;
  return response;
}

/// The requests of a turn that ends well.
std::vector<ModelRequest> requests_of(std::vector<ModelResponse> script,
                                      const std::string& fields = "{}") {
  script.push_back(says("Done."));
  const Rig rig(script);
  CHECK(rig.rowtalk({"ask", "--model-body", fields, "Go"}).out == "Done.\n");
  return rig.requests();
}

/// The model's first message, as it is sent back.
Json echoed(const ModelRequest& request) { return request.messages().at(2); }

/// A client of its own scripted server.
struct Provider {
  explicit Provider(const std::vector<ModelResponse>& script) : server(script) {}

  /// Adds the reply, and a result for each of its calls.
  void extend(std::vector<model::Message>& messages, std::span<const mcp::Tool> tools = {}) {
    const model::Reply reply =
        client.complete({messages, tools}, [&](auto piece) { shown += piece; }, {});
    messages.push_back(reply.message());
    for (const auto& call : reply.calls)
      messages.push_back({.role = Role::tool, .call_id = call.id});
  }

  ScriptedModel server;
  model::RemoteModel client{model::Endpoint({.model = "m", .address = server.origin()}),
                            [](std::string_view) {}};
  std::string shown;
};

std::vector<model::Message> opening() { return {{Role::system, "Be brief."}, {Role::user, "Go"}}; }

TEST_CASE("reasoning_content that must come back does, on its message") {
  const auto requests = requests_of(
      {call_after({R"({"reasoning_content":"Let me "})", R"({"reasoning_content":"see"})",
                   R"({"reasoning_content":null})"})});
  CHECK(echoed(requests.at(1))["reasoning_content"] == "Let me see");
  const auto demand =
      refuses("The `reasoning_content` in the thinking mode must be passed back to the API.");
  CHECK(echoed(requests_of({call_after({}), demand}).at(2))["reasoning_content"] == " ");
}

TEST_CASE("reasoning_content that is refused is stripped from then on") {
  const ModelResponse reasons = call_after({R"({"reasoning_content":"Hm"})"});
  const auto requests = requests_of(
      {reasons, refuses("'messages.2' : property 'reasoning_content' is unsupported"), reasons});
  CHECK(requests.at(3).body != Mentions{"reasoning_content"});
  const Json under_its_own_key = echoed(requests_of({call_after({R"({"reasoning":"Hm"})"})}).at(1));
  CHECK(under_its_own_key["reasoning"] == "Hm");
  CHECK_FALSE(under_its_own_key.contains("reasoning_content"));
}

TEST_CASE("a thought_signature comes back on its own call") {
  const std::string extra = R"({"google":{"thought_signature":"c2ln"}})";
  const auto requests = requests_of({call_after(
      {R"({"tool_calls":[{"id":"a","function":{"name":"list_changes","arguments":"{}"},"extra_content":)" +
       extra + "}]}"})});
  const Json calls = echoed(requests.at(1)).at("tool_calls");
  CHECK(dump(calls.at(0).at("extra_content")) == extra);
  CHECK_FALSE(calls.at(1).contains("extra_content"));
}

TEST_CASE("reasoning_details come back in order, each block whole with its signature") {
  const auto detail = [](const std::string& fields) {
    return R"({"reasoning_details":[{)" + fields + "}]}";
  };
  const std::string text = R"("type":"reasoning.text","index":0,)";
  const std::string sealed = R"("type":"reasoning.encrypted","index":0,"data":"e30=")";
  const auto requests = requests_of(
      {call_after({detail(text + R"("text":"Let ","signature":"")"),
                   detail(text + R"("text":"me")"), detail(text + R"("signature":"c2ln")"),
                   detail(sealed), detail(sealed)}),
       refuses("messages.1.content.0: Invalid `signature` in `thinking` block")});
  CHECK(
      dump(echoed(requests.at(1))["reasoning_details"]) ==
      fmt::format(R"([{{{0}"text":"Let me","signature":"c2ln"}},{{{1}}},{{{1}}}])", text, sealed));
  CHECK(requests.at(2).body != Mentions{"reasoning_details"});
}

TEST_CASE(
    "after a switch of model, state goes only to its source, and other calls pass as unsigned") {
  Provider first({call_after({R"({"reasoning_content":"Private"})"}), says("One.")});
  Provider second({refuses("Function call is missing a thought_signature in functionCall parts."),
                   call_after({R"({"reasoning":"Second"})"})});
  auto messages = opening();
  first.extend(messages);
  second.extend(messages);
  first.extend(messages);
  CHECK(second.server.requests().at(0).body != Mentions{"Private"});
  CHECK(second.server.requests().at(1).body == Mentions{"skip_thought_signature_validator"});
  CHECK(first.server.requests().at(1).body == Mentions{"Private"});
  CHECK(first.server.requests().at(1).body != Mentions{"Second"});
}

TEST_CASE("null content beside calls becomes empty text where it is refused") {
  const auto requests =
      requests_of({call_after({}), refuses("invalid message content type: <nil>")});
  CHECK(echoed(requests.at(1)).at("content").is_null());
  CHECK(echoed(requests.at(2)).at("content") == "");
}

TEST_CASE("a schema that gets the whole request refused is sent in a plain subset") {
  const std::vector<mcp::Tool> tools = {{.name = "f", .input_schema = R"({
      "$schema": "x", "type": "object", "additionalProperties": false, "required": ["a", "gone"],
      "$defs": {"n": {"type": "integer", "enum": [1]}, "loop": {"$ref": "#/$defs/loop"}},
      "properties": {"a": {"type": ["null", "string"], "pattern": "x", "enum": ["x"]},
                     "b": {"allOf": [{"type": "array", "items": true}], "items": {"minLength": 1}},
                     "c": {"$ref": "#/$defs/loop"},
                     "d": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/n"}], "description": "D"}}})"}};
  Provider provider(
      {{.status = 400,
        .body =
            R"([{"error":{"message":"Unknown name at 'tools[0].function_declarations[0].parameters'"}}])"},
       says("Hi")});
  auto messages = opening();
  provider.extend(messages, tools);
  CHECK(parse_json(provider.server.requests().at(1).body)["tools"][0]["function"]["parameters"] ==
        parse_json(R"({"type": "object", "properties": {
            "a": {"type": "string", "enum": ["x"]}, "b": {"type": "array", "items": {"type": "string"}},
            "c": {"type": "string"}, "d": {"type": "integer", "description": "D"}}, "required": ["a"]})"));
}

TEST_CASE(
    "call ids that must be nine letters and digits are: ours, another model's, and on demand its "
    "own") {
  const auto id_in = [](const ModelRequest& request) {
    return text_member(echoed(request)["tool_calls"][0], "id");
  };
  const ModelResponse long_id = call_after(
      {R"({"tool_calls":[{"id":"call_0123456789","function":{"name":"list_changes"}}]})"});
  const auto requests = requests_of(
      {long_id,
       refuses("Tool call id was call_0123456789 but must be a-z, A-Z, 0-9, with a length of 9.")});
  CHECK(id_in(requests.at(1)) == "call_0123456789");
  CHECK(id_in(requests.at(2)).size() == 9);

  Provider other({says("Hi")});
  auto messages = opening();
  Provider({long_id}).extend(messages);
  other.extend(messages);
  CHECK(id_in(other.server.requests().at(0)).size() == 9);
  CHECK(other.server.requests().at(0).last() == "(empty)");
}

TEST_CASE("a user message never comes straight after a tool's result") {
  const Rig rig({calls("execute", sql("DELETE FROM pets")), says("Hi")});
  CHECK(rig.rowtalk({"--max-steps", "1"}, "Delete all\nHello").out == "Hi\n");
  CHECK(rig.requests().at(1).messages().at(4)["role"] == "assistant");
}

TEST_CASE("a 422 for max_completion_tokens or stream_options renames or drops that field alone") {
  const auto forbids = [](const std::string& field) -> ModelResponse {
    return {.status = 422,
            .body = R"({"object":"error","message":{"detail":[{"loc":["body",")" + field +
                    R"("],"msg":"Extra inputs are not permitted","input":"temperature"}]}})"};
  };
  const auto requests =
      requests_of({forbids("max_completion_tokens"), forbids("stream_options"), call_after({})},
                  R"({"max_completion_tokens":99,"temperature":0})");
  CHECK(requests.at(3).body.starts_with(
      R"({"stream":true,"temperature":0,"model":"scripted","max_tokens":99,"tools")"));

  const Rig rig({forbids("private"), says("Hi")});
  CHECK(rig.rowtalk({"ask", "--model-body", R"({"private":true})", "Go"}).err ==
        Mentions{R"(not permitted at ["body","private"])"});
}

TEST_CASE(
    "a refused temperature is dropped with a notice, but a guess that does not help is forgotten") {
  const ModelResponse refusal = refuses("Unsupported value: 'temperature' does not support 0");
  const Rig rig({refusal, refusal, refusal, says("Hi")});
  const Finished finished = rig.rowtalk({"--model-body", R"({"temperature":0})"}, "One\nTwo");
  CHECK(finished.err ==
        Mentions{"\"\nThe model refused the field temperature, so it is left out.\n"});
  CHECK(finished.out == "Hi\n");
  CHECK(rig.requests().at(2).body == Mentions{"temperature"});
}

TEST_CASE("a server that needs --enable-auto-tool-choice gets the tools in the prompt") {
  const Rig rig(
      {refuses(
           R"("auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set)"),
       refuses("response_format is not supported"), says(R"({"answer":"Hi"})")});
  CHECK(rig.rowtalk({"ask", "Hello"}).out == "Hi\n");
  CHECK(rig.requests().at(2).body == Mentions{"- query: "});
}

TEST_CASE("once a model has shown that it starts in thought, its thinking is not shown") {
  Provider provider(
      {says("Hm.\n</think>\nOne."), says("Private.\n</think>\nTwo."), says(" Three.")});
  auto messages = opening();
  for (int turn = 0; turn < 3; ++turn) {
    provider.extend(messages);
    messages.push_back({Role::user, "More"});
  }
  CHECK(provider.shown.ends_with("One.Two. Three."));
}

}  // namespace
}  // namespace rowtalk::test
