#include "chatter.hpp"

namespace rowtalk::test {
namespace {

const std::string kMany =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 500) SELECT i FROM n";

TEST_CASE("the first screen names the database, role and model, and has ideas from the schema") {
  const Rig rig;
  const Chatter person(rig.command({"--demo", "--role", "reader"}));
  for (const char* part :
       {"Database  the demo · SQLite", "Role      reader · only reads", "Model     scripted",
        "Which customers have the most orders?", "average price of products by category"}) {
    CHECK(person.greeting() == Mentions{part});
  }
  CHECK(rig.requests().empty());
}

TEST_CASE("a question shows its SQL, its rows, the answer in Markdown and a footer") {
  const Rig rig(
      {calls("query", sql("SELECT id, name, note FROM pets")), says("There are **three**.")});
  Chatter person(rig.command({}));
  const std::string screen = person.say("Which pets?");
  CHECK(screen == Mentions{"• query SELECT id, name, note FROM pets\n"});
  CHECK(screen == Mentions{"   3 │ Nemo │ NULL\n  → 3 rows\n"});
  CHECK(screen == Mentions{"There are three.\n"});
  CHECK(screen == Mentions{" s · 200 tokens in, 20 out\n"});
  CHECK(rig.requests().at(0).body == Mentions{"never retype"});
}

TEST_CASE("into a pipe the answer stands alone, and the model is not told that rows are seen") {
  const Rig rig({calls("query", sql("SELECT name FROM pets")), says("**Rex**")});
  const Finished finished = rig.rowtalk({"ask", "Which pets?"});
  CHECK(finished.out == "**Rex**\n");
  CHECK(finished.err == Mentions{"→ 3 rows\n  name\n"});
  CHECK(rig.requests().at(0).body != Mentions{"retype"});
  CHECK(rig.requests().at(0).body != Mentions{"draw_chart"});
}

TEST_CASE("a long result says that there is more, which /rows and /export then give") {
  const Rig rig({calls("query", sql(kMany)), says("Many.")});
  Chatter person(rig.command({}));
  CHECK(person.say("Count") == Mentions{"20\n  → the first 20 of over 200 rows; /rows shows all"});
  CHECK(person.say("/rows") == Mentions{" 499\n 500\n"});
  CHECK(person.say("/export ~/n.csv") == Mentions{"500 rows"});
  CHECK(read_text_file(rig.folder() / "n.csv") == Mentions{"\n500"});
}

TEST_CASE("the model can draw a chart of a whole result, and the person can save it") {
  const Rig rig(
      {calls("draw_chart", R"({"sql":"SELECT name FROM pets"})"),
       calls("draw_chart", dump({{"sql", kMany}, {"kind", "line"}, {"title", "Up & up"}})),
       says("It rises.")});
  Chatter person(rig.command({}));
  CHECK(person.say("Plot it") == Mentions{"500 ┤"});
  CHECK(rig.requests().at(1).last() == Mentions{"no column of numbers"});
  CHECK(rig.requests().at(2).last() == Mentions{"first of its 500 points"});
  person.say("/chart up.svg");
  CHECK(read_text_file(rig.folder() / "up.svg") == Mentions{"<title>Up &amp; up</title>"});
}

TEST_CASE(
    "a declined write changes nothing, an approved one is undone, and the model hears of it") {
  const ModelResponse rename = calls("execute", sql("UPDATE pets SET name = 'Max' WHERE id = 1"));
  const Rig rig({rename, says("Left."), rename, says("Renamed."), says("Rex.")});
  Chatter person(rig.command({}));
  CHECK(person.say("Rename Rex", "n") == Mentions{"→ not approved; nothing was changed"});
  CHECK(rig.pets() == Rig::kAllPets);
  CHECK(person.say("Do it", "y") == Mentions{"To undo it: /undo 1\n"});
  CHECK(rig.pets() == "Max;Tom;Nemo");
  CHECK(person.say("/undo 1", "y") == Mentions{"Undid change 1."});
  CHECK(rig.pets() == Rig::kAllPets);
  person.say("His name?");
  CHECK(rig.requests().back().last() == Mentions{"I have changed data myself"});
}

TEST_CASE(
    "Ctrl-C in mid-answer stops the spinner, keeps what was said and gives the keyboard back") {
  const Rig rig({{.body = chunk({{"content", "Once **upon**"}}), .stalls = true}, says("Hello.")});
  Chatter person(rig.command({}));
  person.start("Tell a story");
  person.await("\x1b[1mupon");
  person.await("Thinking… ");
  person.type("\x03");
  CHECK(person.until_prompt() == Mentions{"Once upon\nrowtalk: Cancelled."});
  CHECK(person.say("Hi") == Mentions{"Hello."});
  person.type("\x04");
  CHECK(person.finish().status == 0);
  CHECK(person.echoes());
}

TEST_CASE("with NO_COLOR there is no colour, and no stored or spoken control reaches the screen") {
  const std::string trick = "\x1b]0;x\a\xc2\x9b\xe2\x80\xae";
  const Rig rig({calls("query", sql("SELECT * FROM pets -- " + trick)),
                 says("`" + trick + "`\n\n```\n" + trick + "\n```")});
  rig.run("UPDATE pets SET note = '" + trick + "'; CREATE TABLE \"a" + trick + "\"(\"" + trick +
          "\" DATE)");
  Command command = rig.command({});
  command.environment.emplace_back("NO_COLOR=1");
  Chatter person(command);
  for (const char* line : {"Go", "/chart", "/tables", "/schema", "/sql SELECT * FROM a\t"})
    person.say(line);
  person.say("/sql DELETE FROM pets", "n");
  person.type("\x04");
  const std::string screen = person.finish().out;
  CHECK(screen == Mentions{"│ \\x1b]0;x\\x07\\u009b\\u202e"});
  for (const char* raw : {"\x1b]", "\xc2\x9b", "\xe2\x80\xae"}) CHECK(screen != Mentions{raw});
  CHECK(!std::regex_search(screen, std::regex("\x1b\\[[0-9;]+m")));
}

}  // namespace
}  // namespace rowtalk::test
