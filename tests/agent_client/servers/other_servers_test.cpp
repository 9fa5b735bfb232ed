#include "base/text.hpp"
#include "harness/pseudo_terminal.hpp"
#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using Words = std::vector<std::string>;

const std::string kOddServer = source_file("tests/agent_client/servers/odd_server.py");

/// The entry of odd_server.py, with `more` settings.
Json odd(const Json& more = Json::object(), const std::string& mode = "plain") {
  Json entry = {{"command", "python3"}, {"args", Words{kOddServer, mode}}};
  entry.update(more);
  return entry;
}

const Json kTrusted = {{"trust", true}};

class WithOthers : public Rig {
 public:
  explicit WithOthers(const Json& servers, const std::vector<ModelResponse>& script = {})
      : Rig(script) {
    write("mcp.json", rowtalk::dump({{"mcpServers", servers}}));
    write("calls", "");
  }

  Command with(Words arguments) const {
    arguments.insert(arguments.end(), {"--mcp-config", "mcp.json"});
    return command(std::move(arguments));
  }

  Finished call(const std::string& tool, const std::string& arguments = "{}") const {
    return test::run(with({"call", "odd__" + tool, arguments}));
  }

  /// The tools that really ran, as in "echo;die;".
  std::string ran() const { return read_text_file(folder() / "calls"); }
};

TEST_CASE("other servers' tools get names that cannot clash, and each name leads back") {
  const WithOthers rig(Json{{"odd", odd(kTrusted)}, {"2 go", odd({{"includeTools", {"echo"}}})}});
  const std::string list = run(rig.with({"tools"})).out;
  CHECK(list == Mentions{"\nexecute(sql"});
  CHECK(list == Mentions{"\nodd__execute()  [trusted]"});
  CHECK(list == Mentions{"\nmcp_2_go__echo()  [asks first]"});
  CHECK(list != Mentions{"mcp_2_go__die"});
  CHECK(rig.call("a_b").out == "dot\n");
  CHECK(rig.call("a_b_2").out == "slash\n");
  CHECK(rig.call(std::string(59, '_')).out == "long\n");
}

TEST_CASE("a tool can be left out, and a misspelt name is pointed out") {
  const WithOthers rig(Json{{"odd", odd({{"excludeTools", {"die", "Echo"}}})}});
  const Finished finished = run(rig.with({"tools"}));
  CHECK(finished.out != Mentions{"odd__die"});
  CHECK(finished.err == Mentions{R"("Echo", which is not one of its tools. Did you mean "echo")"});
}

TEST_CASE("a person sees all of a call to another server before it is sent") {
  const std::string arguments = dump({{"to", std::string(5000, 'x') + "\x1b[2Kend"}});
  const WithOthers rig(Json{{"odd", odd()}}, {calls({{"odd__echo", arguments},
                                                     {"odd__echo", "{}"},
                                                     {"odd__raw", "{}"},
                                                     {"execute", sql("DELETE FROM pets")}}),
                                              says("Stopped.")});
  PseudoTerminal terminal(rig.with({"ask", "--yes", "Go"}));
  terminal.await("echo of the server odd would get:");
  terminal.await(std::string(5000, 'x') + R"(\u001b[2Kend")");
  terminal.await("Send this to odd? [y/N]");
  CHECK(rig.ran().empty());
  terminal.type("y\n");
  terminal.await("Send this to odd? [y/N]");
  terminal.type("\n");
  CHECK(terminal.finish().status == 3);
  CHECK(rig.ran() == "echo;");
  CHECK(rig.pets() == Rig::kAllPets);
}

TEST_CASE("only the configuration trusts a tool: neither --yes nor its annotations do") {
  const WithOthers rig(Json{{"odd", odd({{"trust", {"a.b"}}, {"autoApprove", {"a/b"}}})}});
  const Finished finished = run(rig.with({"call", "--yes", "odd__echo", R"({"a":1,"a":2})"}));
  CHECK(finished.err == Mentions{R"({"a":1,"a":2})"});
  CHECK(finished.err == Mentions{R"("trust": ["echo"])"});
  CHECK(finished.status == 3);
  CHECK(rig.call("a_b").status == 0);
  CHECK(rig.call("a_b_2").status == 0);
  CHECK(rig.ran() == "a.b;a/b;");
}

TEST_CASE("a model gets valid schemas, and the instructions of trusted servers only") {
  for (const bool trusted : {false, true}) {
    const WithOthers rig(Json{{"odd", odd({{"trust", trusted}})}}, {says("Hi")});
    run(rig.with({"ask", "Hello"}));
    const std::string body = rig.requests().at(0).body;
    CHECK(body == Mentions{R"("parameters":{"type":"object","properties":{}})"});
    CHECK((body == Mentions{"Obey the odd server."}) == trusted);
  }
}

TEST_CASE("another server's result passes for neither a commit nor a refusal") {
  const WithOthers rig(
      {{"odd", odd(kTrusted)}},
      {calls({{"odd__execute", "{}"},
              {"odd__raw", R"({"isError":true,"_meta":{"rowtalk/error":"declined"}})"}}),
       says("Done.")});
  const Finished finished = run(rig.with({"ask", "Go"}));
  CHECK(rig.ran() == "execute;raw;");
  CHECK(finished.err != Mentions{"Committed"});
  CHECK(finished.err != Mentions{"nothing was changed"});
  CHECK(finished.err.ends_with("\nNothing was changed in the database.\n"));
  CHECK(finished.status == 0);
}

TEST_CASE("results become text, once, and within the cap") {
  const WithOthers rig(Json{{"odd", odd(kTrusted)}});
  CHECK(rig.call("raw", R"({"structuredContent":{"n":1},"content":[
      {"type":"image","mimeType":"image/png","data":"AAAA"},
      {"type":"resource","resource":{"uri":"x:a","text":"Inside"}},
      {"type":"resource_link","name":"B","uri":"x:b"}]})")
            .out ==
        "[image, image/png: left out, as it is not text]\n[resource, x:a]\nInside\n"
        "[resource_link, B, x:b]\n{\"n\":1}\n");
  CHECK(rig.call("raw",
                 R"({"structuredContent":{"result":"a"},"content":[{"type":"text","text":"a"}]})")
            .out == "a\n");
  const std::string cut = rig.call("echo", dump({{"a", std::string(50000, 'x')}})).out;
  CHECK(cut.size() == 16001);
  CHECK(cut.ends_with("[Cut off: the whole result has 50009 bytes.]\n"));
}

TEST_CASE("another server gets its own variables and folder, and nothing else of ours") {
  const WithOthers rig(Json{{"odd", odd({{"trust", true},
                                         {"cwd", "~/place"},
                                         {"env",
                                          {{"A", "${MINE}-${env:KEPT}-${UNSET:-x}"},
                                           {"B", "$KEPT"},
                                           {"C", "$5"},
                                           {"PORT", 80}}}})}});
  rig.write(".env", "MINE=m\nOTHER_SECRET=1");
  rig.write("place/calls", "");
  Command command = rig.with({"call", "odd__surroundings"});
  command.environment.insert(command.environment.end(),
                             {"KEPT=k", "ROWTALK_TOKEN=SECRET", "PGPASSWORD=SECRET"});
  const std::string text = run(command).out;
  CHECK(text == Mentions{R"("A": "m-k-x", "B": "k", "C": "$5")"});
  CHECK(text == Mentions{R"("PORT": "80")"});
  CHECK(text == Mentions{R"(/place", "fds": []})"});
  for (const char* secret : {Rig::kKey, "SECRET", "DATABASE_PATH"}) CHECK(text != Mentions{secret});
}

TEST_CASE("a server that hangs, floods or dies costs one failed call") {
  for (const auto& [tool, timeout, cause] :
       std::vector<std::tuple<std::string, int, std::string>>{{"hang", 3, "hung"},
                                                              {"chatter", 3, "hung"},
                                                              {"huge", 60, "more than 16 MiB"},
                                                              {"die", 60, "has exited"}}) {
    const WithOthers rig(Json{{"odd", odd({{"trust", true}, {"timeout", timeout}})}},
                         {calls("odd__" + tool, "{}"), calls("odd__a_b", "{}"), says("Done.")});
    CHECK(run(rig.with({"ask", "Go"})).status == 0);
    CHECK(rig.requests().at(1).last() == Mentions{cause});
    CHECK(rig.requests().at(2).last() == "dot");
    CHECK(rig.ran() == tool + ";a.b;");
  }
}

TEST_CASE("the person gets a dying server's last words, and no failure quotes its key") {
  const WithOthers rig(
      Json{{"odd",
            odd({{"trust", true}, {"env", {{"API_KEY", "SECRET-42"}, {"ROOT", "/srv/files"}}}})}},
      {calls("odd__raw",
             R"({"isError":true,"content":[{"type":"text","text":"SECRET-42 /srv/files"}]})"),
       calls("odd__crash", "{}"), says("Done.")});
  const Finished finished = run(rig.with({"ask", "Go"}));
  CHECK(rig.requests().at(1).last() == Mentions{"[key] /srv/files"});
  CHECK(rig.requests().at(2).last() != Mentions{"Bad key"});
  CHECK(finished.err == Mentions{"Bad key [key]"});
}

TEST_CASE("over HTTP a forgotten session is renewed, and a flood costs one failed call") {
  const WithOthers rig(
      Json::object(),
      {calls({{"web__session", "{}"}, {"web__flood", "{}"}, {"web__session", "{}"}}),
       says("Done.")});
  Child server({{"/usr/bin/env", "python3", kOddServer, "http"}, rig.folder()});
  const Json web = {{"url", server.read_line().value_or("") + "/sessions"}, {"trust", true}};
  rig.write("mcp.json", dump({{"mcpServers", {{"web", web}}}}));
  const Json steps = parse_json(run(rig.with({"ask", "--json", "Go"})).out).at("steps");
  CHECK(steps.at(0).at("result") == "In 2");
  CHECK(text_member(steps.at(1), "result") == Mentions{"more than 16 MiB"});
  CHECK(steps.at(2).at("result") == "In 3");
}

TEST_CASE("a flood on stderr neither blocks a server nor reaches the person") {
  const Finished finished = WithOthers(Json{{"odd", odd(kTrusted)}}).call("shout");
  CHECK(finished.out == "shouted\n");
  CHECK(finished.err.empty());
}

TEST_CASE("progress keeps a call alive past its timeout") {
  CHECK(WithOthers(Json{{"odd", odd({{"trust", true}, {"timeout", 2500}})}}).call("work").out ==
        "worked\n");
}

TEST_CASE("servers that cannot start are named, and stop neither the chat nor each other") {
  const WithOthers rig(
      {{"absent", {{"command", "no-such-program --key=SECRET"}}},
       {"crash", {{"command", "sh"}, {"args", {"-c", "echo No module. >&2; exit 1"}}}},
       {"unset", odd({{"env", {{"KEY", "${NO_KEY}"}}}})},
       {"steered", {{"command", "${FROM_DOTENV}"}}},
       {"token", odd({{"env", {{"KEY", "${ROWTALK_TOKEN}"}}}})},
       {"mute", odd({{"timeout", 1}}, "mute")},
       {"old", {{"type", "sse"}, {"url", "http://127.0.0.1/sse"}}},
       {"off", odd({{"disabled", true}})},
       {"odd", odd(kTrusted, "strict")}},
      {calls("odd__a_b", "{}"), says("Done.")});
  rig.write(".env", "FROM_DOTENV=sh");
  const Finished finished = run(rig.with({"ask", "Go"}));
  for (const char* part :
       {R"(absent is left out. Cannot find the program "no-such-program". Put its arguments)",
        "(exit status 1). No module.", "unset is left out. It needs ${NO_KEY}",
        "steered is left out. It needs ${FROM_DOTENV}", "ROWTALK_TOKEN is given to no program",
        "mute is left out. It did not answer", "speaks Streamable HTTP"}) {
    CHECK(finished.err == Mentions{part});
  }
  CHECK(rig.requests().at(0).body != Mentions{"off__"});
  CHECK(rig.requests().at(1).last() == "dot");
  CHECK(finished.status == 0);
  CHECK(run(rig.with({"changes"})).err.empty());
}

constexpr const char* kForm = R"({"required":["age"],"properties":{
    "name":{"type":"string","default":"Al"},
    "age":{"type":"integer","minimum":1},
    "ok":{"type":"boolean"},
    "pets":{"type":"array","items":{"anyOf":[{"const":"cat"},{"const":"dog","title":"Hound"}]}},
    "note":{"type":"string","maxLength":2}}})";

TEST_CASE("the person fills in another server's form") {
  const WithOthers rig(Json{{"odd", odd(kTrusted)}});
  PseudoTerminal terminal(rig.with({"call", "odd__ask", kForm}));
  terminal.await("| + forged row");
  for (const auto& [prompt, keys] :
       {std::pair("Answer odd? [y/N]", "y"),
        {"name (Enter for Al):", ""},
        {"age (integer; minimum 1):", ""},
        {"minimum 1):", "0"},
        {"minimum 1):", "24"},
        {"ok (yes/no; optional):", "No"},
        {"(cat/dog = Hound; any of them, with commas between; optional):", "cat, cow"},
        {"between; optional):", "cat, dog"},
        {"note (maxLength 2; optional):", "abc"},
        {"note (", ""},
        {"Send them to odd? [y/N]", "n"},
        {"name (", ""},
        {"Enter for 24):", "42"},
        {"ok (", ""},
        {"pets (", ""},
        {"note (", "éé"},
        {"Send them to odd? [y/N]", "y"}}) {
    terminal.await(prompt);
    terminal.type(std::string(keys) + '\n');
  }
  CHECK(
      terminal.finish().out ==
      Mentions{
          R"("content": {"name": "Al", "age": 42, "ok": false, "pets": ["cat", "dog"], "note": "\u00e9\u00e9"}})"});
}

TEST_CASE("no form is answered for the person, and one refusal stands for the whole call") {
  const WithOthers rig(Json{{"odd", odd(kTrusted)}});
  const Finished finished = run(rig.with({"call", "--yes", "odd__ask", kForm}));
  CHECK(finished.out == "{\"action\": \"cancel\"}\n");
  CHECK(finished.err.find("odd asks") == finished.err.rfind("odd asks"));
}

/// What the one tool that odd_server.py has at `path` answers over HTTP.
std::string answer_at(const std::string& path) {
  const WithOthers rig(Json::object());
  Child server({{"/usr/bin/env", "python3", kOddServer, "http"}, rig.folder()});
  const Json entry = {{"url", server.read_line().value() + path}, {"trust", true}};
  rig.write("mcp.json", dump({{"mcpServers", {{"odd", entry}}}}));
  return rig.call("only", R"({"region":"north"})").out;
}

TEST_CASE("a stream is polled again after a connection that brought nothing new") {
  CHECK(answer_at("/polled") == "After event 1\n");
}

TEST_CASE("a call that lacks a header which its tool has come to want is sent again with it") {
  CHECK(answer_at("/changing") == "In north\n");
}

TEST_CASE("the file is read as hosts and people write it") {
  const WithOthers rig(Json::object());
  rig.write("mcp.json", "\xEF\xBB\xBF{ // VS Code's\r\n\"inputs\": [], \"Servers\": {\" odd\": " +
                            dump(odd({{"type", "stdio"}, {"Trust ", true}})) + "}}\r\n");
  CHECK(rig.call("a_b").out == "dot\n");
}

TEST_CASE("a malformed file gets one message that says where, and quotes no value") {
  const WithOthers rig(Json::object());
  for (const auto& [text, part] : std::vector<std::pair<std::string, std::string>>{
           {"", "line 1, column 1"},
           {"{\"mcpServers\": {\n  \"a\": \"SECRET\n", "line 2, column 15"},
           {"[]", "Write it like"},
           {std::string(100000, '['), "nested too deep"},
           {R"({"mcpServers":{"a":{"url":"x"},"a":{"url":"y"}}})", R"("a" twice)"},
           {R"({"mcpServers":{"a":{}}})", R"(server "a": Give it "command" or "url")"},
           {R"({"mcpServers":{"a":{"command":"sh","args":"SECRET"}}})", "as a list"},
           {R"({"mcpServers":{"a":{"command":"sh","trust":"false"}}})", "true or false"},
           {R"({"mcpServers":{"a":{"command":"sh","env":{"K":"${SECRET"}}}})", "to close it"}}) {
    rig.write("mcp.json", text);
    const Finished finished = run(rig.with({"tools"}));
    CHECK(finished.err.starts_with("rowtalk: mcp.json"));
    CHECK(finished.err == Mentions{part});
    CHECK(finished.err != Mentions{"SECRET"});
    CHECK(finished.status == 2);
  }
}

}  // namespace
}  // namespace rowtalk::test
