// What providers and local servers are reported to send. Each case is named by its symptom.

#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using Texts = std::vector<std::string>;

const std::string kDeleteAll = R"({"name":"execute","arguments":{"sql":"DELETE FROM pets"}})";

/// A reply whose calls come in these parts, one to a chunk.
ModelResponse in_parts(const Texts& parts, const std::string& finish_reason = "tool_calls") {
  std::string body;
  for (const std::string& part : parts) body += chunk({{"tool_calls", {parse_json(part)}}});
  return {.body = body + chunk(Json::object(), finish_reason)};
}

/// Each call that a reply led to, with the rows or the kind of error that it got.
std::string steps_after(const ModelResponse& reply) {
  const Rig rig({reply, says("Done.")});
  const Json turn = parse_json(rig.rowtalk({"ask", "--json", "--yes", "Go"}).out);
  CHECK(turn["answer"] == "Done.");
  CHECK(rig.pets() == Rig::kAllPets);
  std::string text;
  for (const Json& step : turn.at("steps")) {
    text += text_member(step, "tool") + " " +
            (step.contains("error") ? text_member(step, "error")
                                    : dump(member(step["result"], "rows"))) +
            ";";
  }
  return text;
}

/// What a request that is answered with `reply` prints. It must change nothing.
std::string answer_to(const ModelResponse& reply) {
  const Rig rig({reply});
  const Finished finished = rig.rowtalk({"ask", "--yes", "Go"});
  CHECK(rig.pets() == Rig::kAllPets);
  return finished.out +
         (finished.err == "Nothing was changed in the database.\n" ? "" : finished.err);
}

TEST_CASE("parallel calls with no index, or all at index 0, are not glued together") {
  for (const std::string index : {"", R"("index":0,)"}) {
    const auto part = [&](int n) {
      return fmt::format(R"({{{}"id":"c{}","function":{{"name":"query","arguments":{}}}}})", index,
                         n, dump(sql(fmt::format("SELECT {}", n))));
    };
    CHECK(steps_after(in_parts({part(1), part(2)})) == "query [[1]];query [[2]];");
  }
}

TEST_CASE("the same id on every delta is one call") {
  CHECK(steps_after(in_parts({R"({"id":"a","function":{"name":"query","arguments":"{\"sql\":"}})",
                              R"({"id":"a","function":{"arguments":"\"SELECT 1\"}"}})"})) ==
        "query [[1]];");
}

TEST_CASE("an empty id and name in later deltas do not wipe the real ones") {
  CHECK(
      steps_after(in_parts(
          {R"({"index":0,"id":"a","function":{"name":"query"}})",
           R"({"index":0,"id":"","function":{"name":"","arguments":"{\"sql\":\"SELECT 1\"}"}})"})) ==
      "query [[1]];");
}

TEST_CASE("a name may be repeated in each chunk, or split across them") {
  for (const auto& [first, second] : {std::pair("query", "query"), std::pair("qu", "ery")}) {
    const auto part = [](const char* name, const char* arguments) {
      return dump({{"index", 0}, {"function", {{"name", name}, {"arguments", arguments}}}});
    };
    CHECK(steps_after(in_parts({part(first, R"({"sql":)"), part(second, R"("SELECT 1"})")})) ==
          "query [[1]];");
  }
}

// The scripted model refuses a history whose arguments are not the text of an object.
TEST_CASE("arguments that come as an object go back as a string") {
  CHECK(
      steps_after(in_parts({R"({"function":{"name":"query","arguments":{"sql":"SELECT 1"}}})"})) ==
      "query [[1]];");
}

TEST_CASE("empty arguments become an object, in the history too") {
  CHECK(steps_after(calls("list_changes", "")) == "list_changes null;");
}

TEST_CASE("truncated arguments do not run, and do not spoil later requests") {
  CHECK(steps_after(calls("execute", R"({"sql":"DELETE FROM pets)")) == "execute invalid;");
  for (const char* reason :
       {"length", "model_length", "MAX_TOKENS", "max_output_tokens", "abort", "timeout", "OTHER"}) {
    CHECK(steps_after(calls({{"execute", sql("DELETE FROM pets")}}, reason)) == "execute invalid;");
  }
}

TEST_CASE("a cut counts although the reply also says that it is whole") {
  ModelResponse reply = in_parts({R"({"function":)" + kDeleteAll + "}"}, "length");
  reply.body += chunk(Json::object(), "stop");
  CHECK(steps_after(reply) == "execute invalid;");

  reply = in_parts({R"({"function":)" + kDeleteAll + "}"});
  reply.body +=
      "data: " + std::string(R"({"choices":[{"native_finish_reason":"max_tokens"}]})") + "\n\n";
  CHECK(steps_after(reply) == "execute invalid;");
}

TEST_CASE("a reply that used the whole token limit is cut off, whatever its finish reason") {
  for (const int limit : {9, 10, 11}) {
    const Rig rig({calls("execute", sql("DELETE FROM pets")), says("Done.")});
    rig.rowtalk({"ask", "--yes", "--model-body", dump({{"max_tokens", limit}}), "Go"});
    CHECK((rig.pets() == Rig::kAllPets) == (limit == 10));
  }
}

TEST_CASE("an error inside a choice is told, and no call before it runs") {
  ModelResponse reply = in_parts({R"({"function":)" + kDeleteAll + "}"});
  reply.body +=
      "data: " + std::string(R"({"choices":[{"error":{"message":"Upstream fell"}}]})") + "\n\n";
  const Rig rig({reply});
  CHECK(rig.rowtalk({"ask", "--yes", "Go"}).err == Mentions{"Upstream fell"});
  CHECK(rig.pets() == Rig::kAllPets);
}

TEST_CASE("a finish reason of null, as text, is none") {
  ModelResponse reply = calls("query", sql("SELECT 1"));
  reply.body.insert(0, chunk(Json::object(), "null"));
  CHECK(steps_after(reply) == "query [[1]];");
}

TEST_CASE("calls run although the finish reason is stop") {
  CHECK(steps_after(calls({{"query", sql("SELECT 1")}}, "stop")) == "query [[1]];");
}

TEST_CASE("a finish reason of tool_calls with no calls ends the turn") {
  CHECK(answer_to({.body = chunk({{"content", "Hi"}}, "tool_calls")}) == "Hi\n");
}

TEST_CASE("a call that arrives as JSON text, fenced or in tags, is recovered") {
  const std::string call = R"({"name": "query", "arguments": {"sql": "SELECT 1"}})";
  for (const std::string& text :
       Texts{call, "```json\n" + call + "\n```",
             "<think>Hm</think>\n<tool_call>\n" + call + "\n</tool_call>",
             "[TOOL_CALLS][" + call + "]", R"(<function=query>{"sql":"SELECT 1"}</function>)",
             R"({"name":"query","parameters":{"sql":"SELECT 1"}})"}) {
    CHECK(steps_after(says(text)) == "query [[1]];");
  }
  const Rig rig({says(kDeleteAll), says("It was declined.")});
  CHECK(rig.rowtalk({"ask", "Delete all"}).status == 3);
  CHECK(rig.pets() == Rig::kAllPets);
}

TEST_CASE("a call in text that was cut off does not run") {
  CHECK(steps_after({.body = chunk({{"content", kDeleteAll}}, "length")}) == "execute invalid;");
}

TEST_CASE("think tags are stripped wherever they are split, also with only the closing one") {
  for (size_t shift = 0; shift < 7; ++shift) {
    CHECK(answer_to(says(std::string(shift, '\n') + "<think>Hm, hm.</think>\n\nHi")) == "Hi\n");
  }
  CHECK(answer_to(says("Let me see\n</think>\n\nHi")) == "Hi\n");
  for (const std::string text :
       {"The note is <think>x</think>.", "It ends in '</think>'.", "```\n</think>\n```"}) {
    CHECK(answer_to(says(text)) == text + "\n");
  }
}

TEST_CASE("a call inside think tags never runs") {
  CHECK(answer_to(says("<think><tool_call>" + kDeleteAll + "</tool_call></think>No.")) == "No.\n");
  CHECK(steps_after(says("<think>" + kDeleteAll)).empty());
  CHECK(steps_after({.body = chunk({{"content", "<think>I might"}}) +
                             calls("execute", sql("DELETE FROM pets")).body}) ==
        "execute invalid;");
}

TEST_CASE("content may be an array of thinking and text parts") {
  const Json parts = parse_json(R"([{"type":"thinking","thinking":[{"type":"text","text":"Hm"}]},
                                    {"type":"text","text":"Hi"}])");
  CHECK(answer_to({.body = chunk({{"content", parts}}, "stop")}) == "Hi\n");
}

TEST_CASE("a reply with only reasoning is asked for once more, and is not stored") {
  const ModelResponse musing{.body = chunk({{"reasoning_content", "Hm"}}, "stop")};
  const Rig rig({musing, says("Hi")});
  CHECK(rig.rowtalk({"ask", "Hello"}).out == "Hi\n");
  CHECK(rig.requests().at(1).body == rig.requests().at(0).body);
  CHECK(Rig({musing, musing}).rowtalk({"ask", "Hello"}).err == Mentions{"empty reply twice"});
}

TEST_CASE("an error chunk inside status 200 discards the calls before it") {
  const std::string call = chunk({{"tool_calls", {{{"function", parse_json(kDeleteAll)}}}}});
  const std::string error =
      R"(data: {"error":{"code":502,"message":"Gone"},"choices":[{"finish_reason":"stop"}]})";
  CHECK(answer_to({.body = call + error + "\n\ndata: [DONE]\n\n"}) == Mentions{R"(said: "Gone")"});
}

TEST_CASE("keep-alive comments and events with no data are skipped") {
  CHECK(answer_to({.body = ": OPENROUTER PROCESSING\n\nevent: ping\n\n" + says("Hi").body}) ==
        "Hi\n");
}

TEST_CASE("chunks with empty choices or no delta neither fail nor erase the finish reason") {
  const std::string first = "data: {\"choices\":[],\"prompt_filter_results\":[]}\n\n";
  const std::string filter =
      "data: {\"choices\":[{\"finish_reason\":null,\"content_filter_results\":{}}]}\n\n";
  CHECK(steps_after({.body = first + chunk({{"content", kDeleteAll}}, "length") + filter}) ==
        "execute invalid;");
}

TEST_CASE("tool_use_failed is the model's mistake, which it is told of a few times") {
  const std::string error =
      R"({"error":{"code":"tool_use_failed","message":"parameters for tool query did not match schema",)"
      R"("failed_generation":"<function=execute>context length"}})";
  const ModelResponse failed{.status = 400, .body = error};
  CHECK(steps_after(failed) == "query invalid;");
  CHECK(steps_after({.body = "event: error\ndata: " + error + "\n\n"}) == "query invalid;");
  CHECK(steps_after({.status = 500, .body = "Failed to parse tool call arguments"}) ==
        "unnamed invalid;");
  const Rig rig(std::vector(4, failed));
  CHECK(rig.rowtalk({"ask", "Go"}).err == Mentions{"same failing call to query 3 times"});
  CHECK(rig.requests().at(1).last() == Mentions{"did not match schema"});
}

TEST_CASE("a prompt that was silently trimmed gets one warning") {
  const ModelResponse counted{.body = chunk({{"content", "Hi"}}, "stop") +
                                      "data: {\"usage\":{\"prompt_tokens\":4096}}\n\n"};
  CHECK(answer_to(counted) == "Hi\n");
  const std::string errors =
      Rig({counted, counted}).rowtalk({}, std::string(40'000, 'a') + "\nMore").err;
  CHECK(errors == Mentions{"OLLAMA_CONTEXT_LENGTH"});
  CHECK(errors.find("4096") == errors.rfind("4096"));
}

TEST_CASE(
    "an overflow, also under status 200 or 500, shrinks the history and is not just retried") {
  const std::string error =
      R"({"error":"The model is loaded with context length of only 4096 tokens"})";
  for (const ModelResponse& overflow :
       {ModelResponse{.body = "data: " + error + "\n\n"}, ModelResponse{.body = error},
        ModelResponse{.status = 500, .body = error}}) {
    const Rig rig({says("One."), overflow, says("Two.")});
    CHECK(rig.rowtalk({}, std::string(20'000, 'a') + "\nMore").out == "One.\nTwo.\n");
    CHECK(rig.requests().at(2).body != Mentions{"aaaa"});
  }
}

}  // namespace
}  // namespace rowtalk::test
