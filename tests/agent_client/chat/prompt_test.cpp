#include <csignal>

#include "base/files.hpp"
#include "chatter.hpp"

namespace rowtalk::test {
namespace {

std::string pasted(const std::string& text) { return "\x1b[200~" + text + "\x1b[201~"; }

TEST_CASE("a request can be edited, and can have several lines however they are made") {
  std::string tall;
  for (int i = 0; i < 300; ++i) tall += "line " + std::to_string(i) + '\n';
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"été 日本x\x7f\x01"
       "Un ",
       "Un été 日本"},
      {"one\\\rtwo", "one\ntwo"},
      {"ab\x1b\rcd\x1b[A!", "ab!\ncd"},
      {pasted("a\tb\r\nc\rd") + " e", "a\tb\nc\nd e"},
      {"Add " + pasted(tall) + "now", "Add " + tall + "now"},
      {"select the best pets", "select the best pets"},
      {"Explain this: SELECT 1;", "Explain this: SELECT 1;"},
      {"...and cats?", "...and cats?"},
      {"/tmp/x is what?", "/tmp/x is what?"}};
  const Rig rig(std::vector(cases.size(), says("Yes.")));
  Chatter person(rig.command({}));
  for (const auto& [keys, request] : cases) {
    person.say(keys);
    CHECK(rig.requests().back().last() == Mentions{request});
  }
  CHECK(rig.requests().size() == cases.size());
}

TEST_CASE("SQL goes on until its semicolon, and runs without the model") {
  const Rig rig;
  Chatter person(rig.command({"--yes"}));
  CHECK(person.say("DELETE FROM pets\rWHERE id = 1;") == Mentions{"deleted 1 row"});
  CHECK(person.say("BEGIN;\rDELETE FROM pets;\rROLLBACK;") == Mentions{"rowtalk: "});
  CHECK(person.say("/sql SELECT (6 *\r7) AS n") == Mentions{" 42\n"});
  CHECK(person.say("select 'a;' AS x; select 2 AS y;") == Mentions{" y\n"});
  CHECK(rig.pets() == "Tom;Nemo");
  CHECK(rig.requests().empty());
}

TEST_CASE("Tab completes commands, tables and columns, new ones too") {
  const Rig rig;
  Chatter person(without_model(rig, {"--yes"}));
  CHECK(person.say("/sch\tpe\t") == Mentions{" note "});
  CHECK(person.say("select na\t from p\t p where p.na\t = 'Tom';") == Mentions{" Tom\n"});
  person.say("/sql CREATE TABLE \"big dogs\"(weight)");
  CHECK(person.say("SELECT wei\t FROM b\t;") == Mentions{"0 rows"});
  person.type("/c\t");
  CHECK(person.await("/clear") == Mentions{"/chart"});
}

TEST_CASE("Tab completes the file of /export") {
  const Rig rig;
  const std::filesystem::path folder = rig.folder() / "my reports";
  std::filesystem::create_directories(folder / "été");
  rig.write("my reports/.hidden", "");
  Chatter person(without_model(rig));
  person.say("SELECT 6 * 7 AS n;");
  person.say("/export my r\t\tone.csv");
  CHECK(read_text_file(folder / "été/one.csv") == "n\n42\n");
  person.say("/export \"my\té\ttwo.csv\"");
  CHECK(read_text_file(folder / "été/two.csv") == "n\n42\n");
  person.say("/export my reports/été/ONE\t.csv");
  CHECK(read_text_file(folder / "été/ONE.csv") == "n\n42\n");
  person.type("/export no/such/\t\x15/export my reports/été/\t");
  CHECK(person.await("two.csv") == Mentions{"one.csv"});
}

TEST_CASE("what was typed comes back in a later chat, by arrow or by search") {
  const Rig rig;
  {
    Chatter person(without_model(rig));
    person.say("SELECT 6 *\r7;");
    person.say("SELECT 1 + 1;");
  }
  Chatter person(without_model(rig));
  CHECK(person.say("\x1b[A\x1b[A") == Mentions{" 42\n"});
  CHECK(person.say("\x12"
                   "1 +") == Mentions{" 2\n"});
}

TEST_CASE("tables follow a resize") {
  const Rig rig;
  Chatter person(without_model(rig));
  const std::string query = "SELECT hex(zeroblob(20)) AS a, hex(zeroblob(20)) AS b;";
  person.resize(30, 24);
  CHECK(person.say(query) == Mentions{"─ row 1 ─"});
  person.resize(200, 24);
  CHECK(person.say(query) == Mentions{std::string(40, '0') + " │ " + std::string(40, '0')});
}

TEST_CASE("a signal at the prompt leaves the terminal as it was") {
  const Rig rig;
  Chatter person(without_model(rig));
  CHECK(!person.echoes());
  ::kill(person.pid(), SIGTERM);
  const Finished finished = person.finish();
  CHECK(finished.status == 128 + SIGTERM);
  CHECK(finished.out == Mentions{"\x1b[?2004l"});
  CHECK(person.echoes());
}

TEST_CASE("a signal while the spinner turns gives the echo back") {
  for (const int signal : {SIGTERM, SIGHUP}) {
    const Rig rig({ModelResponse{.stalls = true}});
    Chatter person(rig.command({}));
    person.start("Tell a story");
    person.await("Thinking… ");
    CHECK(!person.echoes());
    ::kill(person.pid(), signal);
    CHECK(person.finish().status == 128 + signal);
    CHECK(person.echoes());
  }
}

TEST_CASE("a change is not sent before its WHERE, whatever its case and its empty lines") {
  const Rig rig;
  Chatter person(rig.command({"--yes"}));
  person.type("DELETE FROM pets\r");
  person.await("until its semicolon");
  person.say("\rWHERE id = 1;");
  person.say(pasted("delete from pets\n") + "\rwhere id = 2;");
  CHECK(person.say("update pets set name = 'X'\r\rwhere id = 9;") ==
        Mentions{"Nothing was changed"});
  CHECK(person.say("select * from pets\r") == Mentions{"1 row"});
  CHECK(rig.pets() == "Nemo");
  CHECK(rig.requests().empty());
}

TEST_CASE("with no model, the habits of other shells work and nothing is asked of the hub") {
  const Rig rig;
  Chatter person(without_model(rig));
  for (const char* line : {"\\dt", "\\d", ".tables", "\\d pets", "\\d+ pets;", ".schema pets"}) {
    CHECK(person.say(line) == Mentions{"3 rows"});
  }
  CHECK(person.say("help") == Mentions{"/undo"});
  CHECK(person.say(".mode csv") == Mentions{"There is no command"});
  CHECK(person.say("SELCT 1;") == Mentions{"syntax error"});
  person.start(".quit");
  CHECK(person.finish().status == 0);
  CHECK(run(without_model(rig), "SELECT 1;").err == Mentions{"after /sql"});
  CHECK(rig.requests().empty());
}

}  // namespace
}  // namespace rowtalk::test
