#include "harness/pseudo_terminal.hpp"
#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using Texts = std::vector<std::string>;

const std::string kArguments = R"({"sql":"DELETE FROM pets"})";
const std::string kJsonCall = R"({"name":"execute","arguments":)" + kArguments + "}";
const std::string kXmlCall =
    "<tool_call>\n<function=execute>\n<parameter=sql>\nDELETE FROM pets\n</parameter>\n"
    "</function>\n</tool_call>";

/// Returns a reply that streams `text` one character to a chunk.
ModelResponse stream_characters(const std::string& text) {
  std::string body;
  for (size_t start = 0, end = 1; start < text.size(); start = end++) {
    while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
    body += chunk({{"content", text.substr(start, end - start)}});
  }
  return {.body = body + chunk(Json::object(), "stop")};
}

/// Returns all that a terminal shows for one request.
std::string capture_screen(const Rig& fixture) {
  return PseudoTerminal(fixture.command({"ask", "--yes", "Go"})).finish().out;
}

TEST_CASE("a text reply that is only calls in an unambiguous syntax runs") {
  const std::string read_and_write =
      R"([TOOL_CALLS]query[ARGS]{"sql":"SELECT 1"}[TOOL_CALLS]execute[ARGS])";
  for (const std::string& text :
       Texts{kXmlCall, "[TOOL_CALLS]execute[ARGS]" + kArguments, read_and_write + kArguments,
             R"({"tool":"execute","arguments":)" + kArguments + "}",
             R"({"arguments":)" + kArguments + R"(,"name":"execute"})"}) {
    CAPTURE(text);
    const Rig fixture({stream_characters(text), says("Done.")});
    CHECK(fixture.rowtalk({"ask", "--yes", "Go"}).out == "Done.\n");
    CHECK(fixture.pets().empty());
  }
}

TEST_CASE("XML parameters in a text reply get the types of the tool's schema") {
  const Rig fixture({says("<function=list_changes><parameter=limit>\n5\n</parameter></function>"
                          "<function=query><parameter=sql>5</parameter></function>"),
                     says("Done.")});
  const Json steps = parse_json(fixture.rowtalk({"ask", "--json", "Go"}).out).at("steps");
  CHECK(dump(steps.at(0).at("arguments")) == R"({"limit":5})");
  CHECK(dump(steps.at(1).at("arguments")) == R"({"sql":"5"})");
}

TEST_CASE("any other call or tool definition in a text reply is retried, and is never shown") {
  for (const std::string& text : Texts{
           "<tool_call>execute\n<arg_key>sql</arg_key><arg_value>DELETE FROM pets</arg_value>",
           "execute\n<arg_key>sql</arg_key><arg_value>DELETE FROM pets</arg_value>",
           "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>execute<｜tool▁sep｜>" + kArguments,
           "<|channel|>commentary to=functions.execute<|message|>" + kArguments + "<|call|>",
           R"(<invoke name="execute"><parameter name="sql">DELETE FROM pets</parameter></invoke>)",
           R"x([execute(sql="DELETE FROM pets")])x",
           R"x([remove(sql="DELETE FROM pets")])x",
           "```python\nexecute('DELETE FROM pets')\n```",
           "Action: execute\nAction Input: " + kArguments,
           kJsonCall + "\nThe change was made successfully.",
           "```json\n" + kJsonCall + "\n```\nThe change was made successfully.",
           "Prose " + kJsonCall,
           "Prose\n" + kXmlCall,
           "<tool_call>" + kJsonCall,
           kJsonCall.substr(0, kJsonCall.size() - 3),
           kXmlCall.substr(0, kXmlCall.find("</parameter>")) + "</function></tool_call>",
           R"({"name":"execute","argu)",
           R"({"name":"list_changes"})",
           "{'name': 'execute', 'arguments': {'sql': 'DELETE FROM pets'}}",
           R"({"name":"remove","arguments":)" + kArguments + "}",
           R"({"tool_calls":[{"function":)" + kJsonCall + "}]}",
           R"({"name":"execute","description":"DELETE rows","parameters":{}})",
           "<tools>\n{'type': 'function', 'function': {'name': 'execute'}}\n</tools>",
           R"([{"type": "function", "function": {"name": "execute", "description": "DELETE"}}])"}) {
    CAPTURE(text);
    const Rig fixture({stream_characters(text), says("Done.")});
    const std::string screen = capture_screen(fixture);
    CHECK(screen == Mentions{"Done."});
    for (const char* fragment : {"execute", "DELETE", "name\"", "<", "success"}) {
      CHECK(screen != Mentions{fragment});
    }
    CHECK(fixture.requests().at(1).last() == Mentions{"Nothing was run"});
    CHECK(fixture.pets() == Rig::kAllPets);
  }
}

TEST_CASE("three malformed calls in text replies end the request with an error") {
  const Rig fixture({says("So: " + kJsonCall), says("<tool_call>"), says(kJsonCall + " Done.")});
  const Finished finished = fixture.rowtalk({"ask", "--yes", "Go"});
  CHECK(finished.out.empty());
  CHECK(finished.err == Mentions{"3 times"});
  CHECK(finished.status == 1);
}

TEST_CASE("a text reply with JSON data, SQL or code is printed") {
  for (const std::string& text : Texts{
           R"([{"name":"query"},{"name":"execute","count":2}])",
           R"({"id":1,"name":"resize","parameters":{"width":3}})",
           R"({"name":"add","arguments":"a integer, b integer"})",
           R"({"type":"function","name":"add"})", R"({"tools":["hammer"]})",
           "```sql\nSELECT query, max(a = 1) FROM log; EXECUTE plan(1);\n```",
           R"x(Use cursor.execute("SELECT 1") or subquery(a=1).)x", "I ran the query (twice).",
           R"(The saved query {"status":"open"} is used most.)", "Action: query was logged 3 times",
           "<tools><tool>saw</tool></tools>", "It was a query", "[]", "<", "{"}) {
    const Rig fixture({stream_characters(text)});
    CHECK(fixture.rowtalk({"ask", "Go"}).out == text + "\n");
  }
}

TEST_CASE("a text reply with JSON data or SQL is streamed, and its withheld end is shown") {
  for (const std::string text : {"```json\n[{\"name\": \"Rex\", \"age\": 3},\n",
                                 "{\"rows\": [\"Rex\",\n", "```sql\nSELECT 'Rex'\n"}) {
    const Rig fixture({{.body = chunk({{"content", text}}), .stalls = true}});
    PseudoTerminal terminal(fixture.command({"ask", "Go"}));
    CHECK_NOTHROW(terminal.await("Rex"));
  }
  CHECK(capture_screen(Rig({stream_characters("It was a query")})) == Mentions{"It was a query"});
}

TEST_CASE("a call in a text reply is not printed when the tools are in the prompt either") {
  const Rig fixture({refuses("m does not support tools"), says("So: " + kJsonCall), says(kXmlCall),
                     says(R"({"answer":"Done."})")});
  CHECK(fixture.rowtalk({"ask", "--yes", "Go"}).out == "Done.\n");
  CHECK(fixture.requests().at(2).last() == Mentions{"Nothing was run"});
  CHECK(fixture.pets().empty());
}

}  // namespace
}  // namespace rowtalk::test
