#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

const ModelResponse kNoModelLoaded{.body = R"({"models":[]})", .answers_probe = true};
const ModelResponse kLargeModel{
    .body = R"({"model_info":{"general.architecture":"x","general.parameter_count":30000000000,)"
            R"("x.context_length":131072}})"};

ModelResponse make_reply(const Json& message) {
  return {.body = dump({{"message", message}, {"done", false}}) + '\n' +
                  R"({"message":{"content":""},"done":true,"done_reason":"stop",)"
                  R"("prompt_eval_count":100,"prompt_eval_duration":2000000000,)"
                  R"("eval_count":10,"eval_duration":500000000})"
                  "\n"};
}

ModelResponse make_call(const char* name, const Json& arguments) {
  const Json call = {{"function", {{"name", name}, {"arguments", arguments}}}};
  return make_reply({{"thinking", "Hm."}, {"tool_calls", Json::array({call})}});
}

const ModelResponse kAnswer = make_reply({{"content", "Three."}});

TEST_CASE("Ollama is told its window, and never to drop part of the prompt") {
  const Rig fixture({kNoModelLoaded, kLargeModel,
                     make_call("query", {{"sql", "SELECT count(*) FROM pets"}}), kAnswer});
  CHECK(fixture.rowtalk({"ask", "--model-body", R"({"max_tokens":99})", "How many?"}).out ==
        "Three.\n");
  const ModelRequest request = fixture.requests().at(3);
  const Json body = parse_json(request.body);
  CHECK(request.head.starts_with("POST /api/chat "));
  CHECK(dump(body["options"]) == R"({"num_ctx":16384,"num_predict":99})");
  CHECK(body["truncate"] == false);
  CHECK(body["shift"] == false);
  CHECK(body["messages"][2]["thinking"] == "Hm.");
  CHECK(body["messages"][2]["tool_calls"][0]["function"]["arguments"].is_object());
  CHECK(body["messages"][3]["tool_name"] == "query");
}

TEST_CASE("a larger window that Ollama has loaded is kept") {
  const Rig fixture({{.body = R"({"models":[{"name":"m:latest","context_length":65536}]})",
                      .answers_probe = true},
                     kLargeModel,
                     kAnswer});
  fixture.rowtalk({"ask", "--model", "m", "Hello"});
  CHECK(parse_json(fixture.requests().at(2).body)["options"]["num_ctx"] == 65536);
}

TEST_CASE("an overflow on Ollama shortens the result and keeps the request") {
  const Rig fixture(
      {kNoModelLoaded,
       kLargeModel,
       make_call("query", {{"sql", "SELECT hex(zeroblob(900)) FROM pets"}}),
       {.status = 400, .body = R"({"error":"the input length exceeds the context length"})"},
       kAnswer});
  CHECK(fixture.rowtalk({"ask", "How many?"}).out == "Three.\n");
  CHECK(fixture.requests().at(4).body.size() < fixture.requests().at(3).body.size());
  CHECK(fixture.requests().at(4).body == Mentions{"How many?"});
}

TEST_CASE("a reply from Ollama's compatible API is discarded, since its prompt may have been cut") {
  const ModelResponse compatible{.body = R"(data: {"system_fingerprint":"fp_ollama","choices":[]})"
                                         "\n\n" +
                                         says("Truncated.").body};
  const Rig fixture({compatible, kNoModelLoaded, kLargeModel, kAnswer});
  CHECK(fixture.rowtalk({"ask", "How many?"}).out == "Three.\n");
}

TEST_CASE("doctor reports the speed that the server measured") {
  const Rig fixture(
      {kNoModelLoaded, kLargeModel, make_call("count_rows", {{"table", "pets"}}), kAnswer});
  const Finished finished = fixture.rowtalk({"doctor"});
  CHECK(finished.out == Mentions{"with a window of 16384 tokens"});
  CHECK(finished.out == Mentions{"speed: reads 50.0 and writes 20.0 tokens a second"});
}

}  // namespace
}  // namespace rowtalk::test
