#include "model/reply_assembler.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "support/checks.hpp"

namespace rowtalk::model {
namespace {

using test::Mentions;
using Parts = std::vector<std::string>;

void add(ReplyAssembler& assembler, const std::string& chunk) {
  const ParsedJson parsed = parse_json_noting_loss(chunk);
  assembler.add(parsed.value, parsed.loss);
}

/// The reply whose tool calls came in these parts, one to a chunk.
Reply assemble(const Parts& parts, const std::string& finish_reason = "tool_calls") {
  ReplyAssembler assembler;
  for (const std::string& part : parts) {
    add(assembler, R"({"choices":[{"delta":{"tool_calls":[)" + part + "]}}]}");
  }
  add(assembler, R"({"choices":[{"finish_reason":")" + finish_reason + R"("}]})");
  return std::move(assembler).finish();
}

std::string calls_of(const Parts& parts) {
  std::string text;
  for (const ToolCall& call : assemble(parts).calls)
    text += call.name + call.arguments + call.defect;
  return text;
}

TEST_CASE("the parts of interleaved calls are joined by index") {
  CHECK(calls_of({R"({"index":0,"id":"a","function":{"name":"one","arguments":"{\"x\""}})",
                  R"({"index":1,"id":"b","function":{"name":"two","arguments":"{"}})",
                  R"({"index":0,"function":{"arguments":":1}"}})",
                  R"({"index":1,"function":{"arguments":"}"}})"}) == R"(one{"x":1}two{})");
}

TEST_CASE("calls that share an index, or have none, stay apart") {
  for (const Parts& labels : {Parts{R"("index":0,"id":"a",)", R"("index":0,"id":"b",)"},
                              Parts{R"("id":"a",)", R"("id":"b",)"}, Parts{"", ""},
                              Parts{R"("index":0,)", R"("index":0,)"},
                              Parts{R"("index":0,"id":"a",)", R"("index":1,"id":"a",)"}}) {
    const Reply reply =
        assemble({"{" + labels[0] + R"("function":{"name":"f","arguments":"{\"n\":1}"}})",
                  "{" + labels[1] + R"("function":{"name":"f","arguments":"{\"n\":2}"}})"});
    REQUIRE(reply.calls.size() == 2);
    CHECK(reply.calls[0].arguments + reply.calls[1].arguments == R"({"n":1}{"n":2})");
    CHECK(reply.calls[0].id != reply.calls[1].id);
  }
}

TEST_CASE("an id or a name that is repeated, empty or split makes no second call") {
  CHECK(calls_of({R"({"index":0,"id":"a","function":{"name":"query","arguments":"{"}})",
                  R"({"index":0,"id":"a","function":{"name":"query","arguments":"}"}})",
                  R"({"index":0,"id":"a","function":{"name":"query","arguments":""}})"}) ==
        "query{}");
  CHECK(calls_of({R"({"index":0,"id":"a","function":{"name":"qu"}})",
                  R"({"index":0,"id":null,"function":{"name":"ery","arguments":"{"}})",
                  R"({"index":0,"id":"","function":{"name":"","arguments":"}"}})"}) == "query{}");
}

TEST_CASE("arguments may be an object or empty, and text is kept to the digit") {
  CHECK(calls_of({R"({"function":{"name":"f","arguments":{"n":1}}})"}) == R"(f{"n":1})");
  CHECK(calls_of({R"({"function":{"name":"f","arguments":""}})"}) == "f{}");
  CHECK(calls_of({R"({"function":{"name":"f","arguments":"{\"n\":99999999999999999999}"}})"}) ==
        R"(f{"n":99999999999999999999})");
  CHECK(calls_of({R"({"function":{"name":"f","arguments":{"n":99999999999999999999}}})"}) ==
        Mentions{"f{}The call was not run."});
}

TEST_CASE("a call gets an id and a name that every provider takes back") {
  const ToolCall call = assemble({R"({"function":{"name":"functions.query"}})"}).calls.at(0);
  CHECK(call.id.size() == 9);
  CHECK(call.name == "functions_query");
}

TEST_CASE("bad arguments are replaced and marked, never repaired") {
  CHECK(calls_of({R"({"function":{"name":"f","arguments":"{\"sql\":\"DELETE FROM t"}})"}) ==
        Mentions{"f{}The call was not run"});
  CHECK(calls_of({R"({"function":{"name":"f","arguments":"[1]"}})"}) == Mentions{"not an object"});
}

TEST_CASE("the finish reason decides only whether calls may run") {
  const Parts parts = {R"({"function":{"name":"f","arguments":"{\"n\":1}"}})"};
  CHECK(assemble(parts, "stop").calls.at(0).defect.empty());
  CHECK(assemble(parts, "length").calls.at(0).defect == Mentions{"token limit"});
  CHECK_THROWS_AS(assemble(parts, "content_filter"), Error);
  CHECK_THROWS_AS(assemble(parts, "error"), Error);
}

TEST_CASE("chunks without choices or deltas, and content in parts, are taken in stride") {
  ReplyAssembler assembler;
  add(assembler, R"({"choices":[],"prompt_filter_results":[]})");
  add(assembler, R"({"choices":[{"delta":{"content":null,"tool_calls":null}}]})");
  add(assembler, R"({"choices":[{"delta":{"content":[{"type":"thinking","text":"Hm"},
                                                     {"type":"text","text":"Hi"}]}}]})");
  CHECK_FALSE(assembler.complete());
  add(assembler, R"({"choices":[{"finish_reason":"stop"}]})");
  add(assembler, R"({"choices":[{"finish_reason":null}],"usage":{"prompt_tokens":7}})");
  CHECK(assembler.complete());
  const Reply reply = std::move(assembler).finish();
  CHECK(reply.text == "Hi");
  CHECK(reply.usage.prompt_tokens == 7);
}

}  // namespace
}  // namespace rowtalk::model
