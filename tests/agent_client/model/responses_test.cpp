#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

const ModelResponse kWantsResponses = refuses(
    "Function tools with reasoning_effort are not supported for scripted in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'.");

std::string event(const std::string& type, Json fields) {
  fields["type"] = type;
  return fmt::format("event: {}\ndata: {}\n\n", type, dump(fields));
}

std::string done(const Json& item) { return event("response.output_item.done", {{"item", item}}); }

std::string completed() {
  return event("response.completed",
               parse_json(R"({"response": {"status": "completed", "error": null,
      "usage": {"input_tokens": 100, "output_tokens": 10}}})"));
}

Json call_item(const std::string& tool, const std::string& arguments) {
  return {{"type", "function_call"}, {"id", "fc_1"},         {"call_id", "call_1"}, {"name", tool},
          {"arguments", arguments},  {"status", "completed"}};
}

Json message_item(const std::string& text) {
  return {{"type", "message"},
          {"id", "msg_1"},
          {"role", "assistant"},
          {"phase", "final_answer"},
          {"content", {{{"type", "output_text"}, {"text", text}}}}};
}

ModelResponse answers(const std::string& text) {
  return {.body = event("response.output_text.delta", {{"delta", text}}) +
                  done(message_item(text)) + completed()};
}

Finished ask(const Rig& rig) {
  return rig.rowtalk({"ask", "--yes", "--model-api", "responses", "Go"});
}

TEST_CASE(
    "tools refused over a reasoning_effort that was never sent move the chat to the Responses "
    "API") {
  const Json reasoning =
      parse_json(R"({"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"gAAA"})");
  const Json call = call_item("query", sql("SELECT count(*) FROM pets"));
  const Rig rig({kWantsResponses,
                 {.body = done(reasoning) + done(call) + completed()},
                 answers("Three."),
                 answers("Bye.")});
  const Finished finished = rig.rowtalk({}, "How many?\nThanks");
  CHECK(finished.out == "Three.\nBye.\n");
  CHECK(finished.err.starts_with("The model needs the Responses API"));

  const auto requests = rig.requests();
  CHECK(requests.at(3).head.starts_with("POST /v1/responses "));
  CHECK(requests[3].body.starts_with(requests[2].body.substr(0, requests[2].body.size() - 2)));
  const Json body = parse_json(requests[3].body);
  CHECK(body.at("store") == false);
  CHECK(body.at("instructions") == requests[0].messages()[0]["content"]);
  CHECK(body.at("tools")[0].at("strict") == false);
  CHECK(body["tools"][0].at("name") == "describe_schema");
  const Json& input = body.at("input");
  CHECK(input.at(1) == reasoning);
  CHECK(input.at(2) == call);
  CHECK(dump(input.at(3))
            .starts_with(R"({"type":"function_call_output","call_id":"call_1","output":"{)"));
  CHECK(input.at(4) == message_item("Three."));
}

TEST_CASE("where the Responses API is missing or ruled out, reasoning is turned off instead") {
  const Rig gateway({kWantsResponses, {.status = 404}, says("Hi")});
  CHECK(gateway.rowtalk({"ask", "Go"}).err ==
        "The model takes tools here only without reasoning, so that is off.\n"
        "Nothing was changed in the database.\n");
  CHECK(gateway.requests().at(2).body == Mentions{R"("reasoning_effort":"none")"});

  const Rig pinned(
      {kWantsResponses, refuses("'reasoning_effort' does not support 'none'"), kWantsResponses});
  CHECK(pinned.rowtalk({"ask", "--model-api=chat", "Go"}).err ==
        Mentions{"needs the Responses API"});
  CHECK(pinned.requests().size() == 3);
}

TEST_CASE("a history from Chat Completions goes on in the Responses API") {
  const Rig rig({calls("query", sql("SELECT 1")), kWantsResponses, answers("One.")});
  const Json turn = parse_json(rig.rowtalk({"ask", "--json", "Go"}).out);
  CHECK(turn["usage"]["total_tokens"] == 220);
  const Json input = parse_json(rig.requests().at(2).body).at("input");
  CHECK(input.at(1).at("arguments") == sql("SELECT 1"));
  CHECK(input.at(1).at("call_id") == input.at(2).at("call_id"));
}

TEST_CASE("a Responses call never runs unless its response completed") {
  Json call = call_item("execute", sql("DELETE FROM pets"));
  const std::string start = done(call);
  const auto incomplete = [](const char* reason) {
    return event("response.incomplete",
                 {{"response", {{"incomplete_details", {{"reason", reason}}}}}});
  };
  call["status"] = "incomplete";
  for (const auto& [body, expected] : std::vector<std::pair<std::string, std::string>>{
           {start, "broke off"},
           {start + "data: [DONE]\n\n", "broke off"},
           {start + incomplete("max_output_tokens"), "was not run"},
           {start + incomplete("content_filter"), "content filter"},
           {done(call) + completed(), "was not run"},
           {start + event("error", {{"message", "Gone"}}) + completed(), R"(said: "Gone")"},
           {start + event("response.failed", {{"response", {{"error", {{"message", "Lost"}}}}}}),
            R"(said: "Lost")"}}) {
    const Rig rig({{.body = body}, answers("Sorry.")});
    CHECK(ask(rig).err == Mentions{expected});
    CHECK(rig.pets() == Rig::kAllPets);
  }
}

TEST_CASE("a response that is not streamed is read whole") {
  const Json response = {{"object", "response"},
                         {"status", "completed"},
                         {"error", nullptr},
                         {"output", {message_item("One."), message_item("Two.")}}};
  CHECK(ask(Rig({{.body = dump(response)}})).out == "One.\n\nTwo.\n");
}

TEST_CASE("the token limit, effort and verbosity are spelt as the Responses API has them") {
  const Rig rig({answers("Hi")});
  rig.write(".env", "ROWTALK_MODEL_API=Responses");
  CHECK(rig.rowtalk({"ask", "--model-body",
                     R"({"max_tokens":99,"reasoning_effort":"low","verbosity":"low"})", "Go"})
            .out == "Hi\n");
  CHECK(
      rig.requests().at(0).body ==
      Mentions{
          R"("max_output_tokens":99,"reasoning":{"effort":"low"},"text":{"verbosity":"low"},"tools")"});
}

TEST_CASE("a response_format is spelt as the Responses API has it") {
  for (const auto& [given, sent] : std::map<std::string, std::string>{
           {R"({"type":"json_object"})", R"({"format":{"type":"json_object"}})"},
           {R"({"type":"json_schema","json_schema":{"name":"n","schema":{},"strict":true}})",
            R"({"format":{"type":"json_schema","name":"n","schema":{},"strict":true}})"},
           {"null", "null"}}) {
    const Rig rig({answers("Hi")});
    rig.rowtalk({"ask", "--model-api", "responses", "--model-body",
                 R"({"response_format":)" + given + '}', "Go"});
    const Json body = parse_json(rig.requests().at(0).body);
    CHECK(dump(member(body, "text")) == sent);
    CHECK_FALSE(body.contains("response_format"));
  }
}

TEST_CASE("llama-server, whose responses hide a cut, gets tools over Chat Completions") {
  const Rig rig({{.body = done(call_item("execute", sql("DELETE FROM pets"))) + completed(),
                  .headers = "Server: llama.cpp\r\n"},
                 {.body = "{}"},
                 says("Hi")});
  CHECK(ask(rig).out == "Hi\n");
  CHECK(rig.pets() == Rig::kAllPets);
}

}  // namespace
}  // namespace rowtalk::test
