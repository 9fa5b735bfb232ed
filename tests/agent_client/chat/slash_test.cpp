#include "chatter.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("with no model, the chat is a database shell") {
  const Rig rig;
  rig.run(
      "CREATE TABLE toys(pet INTEGER REFERENCES pets(id), price REAL); CREATE INDEX by_pet ON "
      "toys(pet)");
  Chatter person(without_model(rig));
  CHECK(person.greeting() == Mentions{"Model     none"});
  CHECK(person.say("/help") == Mentions{"/undo [N] "});
  CHECK(person.say("/model") == Mentions{"No model is set"});
  CHECK(person.say("/tables") == Mentions{" pets  │ 3 rows │ id, name, note\n"});
  CHECK(person.say("/tables TOY") != Mentions{"pets"});
  const std::string toys = person.say("/schema Toys");
  CHECK(toys == Mentions{" pet    │ INTEGER │ -> pets(id)\n"});
  CHECK(toys == Mentions{"index by_pet(pet)"});

  CHECK(person.say("/sql DELETE FROM pets", "n") == Mentions{"Not approved"});
  CHECK(rig.pets() == Rig::kAllPets);
  CHECK(person.say("delete from pets where id = 2 returning name;", "y") ==
        Mentions{" Tom\nCommitted change 1"});
  CHECK(person.say("/changes") == Mentions{"deleted 1 row in pets"});
  person.say("/undo", "y");
  CHECK(rig.pets() == Rig::kAllPets);

  CHECK(person.say("/sql SELECT name, id AS n FROM pets") == Mentions{"3 rows · "});
  CHECK(person.say("/chart") == Mentions{"█ 3\n"});
  CHECK(person.say("/chart line name n") == Mentions{"3 ┤"});
  rig.write("mine.svg", "mine");
  person.say("/chart mine.svg", "n");
  CHECK(read_text_file(rig.folder() / "mine.svg") == "mine");
  person.say("/export my pets.json");
  CHECK(read_text_file(rig.folder() / "my pets.json") == Mentions{"Nemo"});
  person.start("/exit");
  CHECK(person.finish().status == 0);
  CHECK(rig.requests().empty());
}

TEST_CASE("a mistake in a command is explained, and the chat goes on") {
  const Rig rig({ModelResponse{.status = 404}});
  Chatter person(without_model(rig));
  for (const auto& [line, reply] : std::vector<std::pair<std::string, std::string>>{
           {"/tabels", "Did you mean \"/tables\""},
           {"/schema pest", "Did you mean \"pets\""},
           {"/chart", "no result yet"},
           {"/export", "Name a file"},
           {"/sql", "Give the SQL"},
           {"/sql SELECT nme FROM pets", "no such column"},
           {"/undo", "nothing to undo. See /changes"},
           {"/undo 1x", "Did not expect \"1x\""},
           {"/undo all", "Did not expect \"all\""},
           {"/clear all", "takes nothing"}}) {
    CHECK(person.say(line) == Mentions{reply});
  }
  CHECK(person.say("How many pets?", "n") == Mentions{"Nothing was downloaded"});
  CHECK(rig.requests().empty());
}

TEST_CASE(
    "/clear and /model start a new conversation, and a model that is not there changes nothing") {
  const Rig rig({says("One."), says("Two."), says("Three."), says("Four.")});
  Chatter person(rig.command({}));
  person.say("First");
  person.say("/clear");
  person.say("Second");
  CHECK(rig.requests().back().body != Mentions{"First"});
  CHECK(person.say("/model local/none.gguf") == Mentions{"no file"});
  person.say("Third");
  CHECK(rig.requests().back().body == Mentions{"Second"});
  CHECK(person.say("/model other") == Mentions{"The model is other"});
  person.say("Fourth");
  CHECK(rig.requests().back().body == Mentions{R"("model":"other")"});
  CHECK(rig.requests().back().body != Mentions{"Third"});
}

TEST_CASE("among several databases, SQL goes to the one in the prompt and undo never guesses") {
  const Rig rig;
  const Workspace farm("CREATE TABLE cows(name); INSERT INTO cows VALUES ('Daisy')");
  Chatter person(
      without_model(rig, {"--yes", "--db", "home=test.db", "--db", "farm=" + farm.database()}));
  person.say("/sql DELETE FROM pets");
  person.say("/use fa\t");
  person.await("farm>");
  CHECK(person.say("/tables") == Mentions{"cows"});
  CHECK(person.say("/sql DELETE FROM cows") == Mentions{"/undo 1 farm"});
  CHECK(person.say("/undo 1") == Mentions{"Each database has its own"});
  person.say("/undo 1 home");
  CHECK(rig.pets() == Rig::kAllPets);
  CHECK(farm.rows("SELECT count(*) FROM cows") == "0");
}

TEST_CASE("a role sees in /schema only what it may read") {
  const Rig rig;
  rig.run("CREATE TABLE secrets(x)");
  rig.write("roles.toml", "[roles.vet.main]\nread = [\"pets\"]\nhide = { pets = [\"note\"] }\n");
  Chatter person(without_model(rig, {"--config", "roles.toml", "--role", "vet"}));
  const std::string screen = person.say("/schema");
  CHECK(screen == Mentions{"name"});
  CHECK(screen != Mentions{"note"});
  CHECK(screen != Mentions{"secrets"});
}

TEST_CASE(
    "piped commands give whole results and a status, and a piped line is never taken for SQL") {
  const Rig rig;
  Finished finished = run(without_model(rig, {"--max-rows", "1"}),
                          "/sql SELECT name FROM pets\n/sql DELETE FROM pets");
  CHECK(finished.out == " name\n──────\n Rex\n Tom\n Nemo\n");
  CHECK(finished.status == 3);
  finished = run(without_model(rig, {"--yes"}), "DELETE FROM pets\nWHERE id = 1;");
  CHECK(finished.status == 2);
  CHECK(rig.pets() == Rig::kAllPets);
}

TEST_CASE("an export never takes older rows for those last asked for") {
  const Rig rig({calls("query", sql("SELECT nme FROM pets")), says("No."), refuses("No."),
                 calls("execute", sql("UPDATE pets SET note = 1 RETURNING name")), says("Done.")});
  for (const std::string line :
       {"/sql SELECT nme FROM pets", "/sql SELECT json('{')", "/sql SELECT 2; SELECT nme",
        "/sql DELETE FROM pets WHERE id = 1 RETURNING name", "Names?", "Names again?",
        "Mark them"}) {
    const Finished finished =
        rig.rowtalk({"--yes"}, "/sql SELECT 1\n" + line + "\n/export out.csv");
    CHECK_MESSAGE(finished.err == Mentions{"no result"}, line);
    CHECK(!std::filesystem::exists(rig.folder() / "out.csv"));
  }
  CHECK(rig.rowtalk({"--yes"},
                    "/sql SELECT * FROM pets\n/sql DELETE FROM pets WHERE id = 2\n/export out.csv")
            .err == Mentions{"Wrote 1 row"});
}

TEST_CASE("the model hears of the person's change, though the request after it failed") {
  const Rig rig({refuses("No."), says("Two."), says("Bye.")});
  rig.rowtalk({"--yes"}, "/sql DELETE FROM pets WHERE id = 1\nCount\nCount again\nThanks");
  CHECK(rig.requests().at(1).last() == Mentions{"I have changed data myself"});
  CHECK(rig.requests().at(2).last() != Mentions{"I have changed data myself"});
}

TEST_CASE("an export never replaces a database, and - is stdout") {
  const Rig rig;
  const auto export_to = [&](const std::string& file) {
    return rig.rowtalk({"query", "SELECT 1 AS n", "--format", "csv", "--force", "-o", file});
  };
  CHECK(export_to("test.db").err == Mentions{"it is a database"});
  CHECK(rig.pets() == Rig::kAllPets);
  CHECK(export_to("-").out == "n\n1\n");
}

TEST_CASE("the suggested questions keep the names of tables as they are") {
  const Rig rig;
  rig.run(
      "CREATE TABLE Category(Id INTEGER PRIMARY KEY);"
      "CREATE TABLE InvoiceLine(CategoryId REFERENCES Category(Id), UnitPrice REAL, City TEXT)");
  const Chatter person(rig.command({}));
  CHECK(person.greeting() == Mentions{"Count the rows of InvoiceLine by Category."});
  CHECK(person.greeting() == Mentions{"average unit price of InvoiceLine by city?"});
}

}  // namespace
}  // namespace rowtalk::test
