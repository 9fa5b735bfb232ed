#include "harness/pseudo_terminal.hpp"
#include "harness/rig.hpp"
#include "harness/waiting.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

const ModelResponse kDone = says(R"({"answer":"Done."})");

ModelResponse make_sql_reply(const std::string& sql) { return says(dump({{"sql", sql}})); }

Finished run_small(const Rig& fixture, std::vector<std::string> arguments,
                   std::string_view input = {}) {
  arguments.insert(arguments.end(), {"--model-profile", "small"});
  return fixture.rowtalk(std::move(arguments), input);
}

/// Returns the keys that the grammar of a request allows, such as "sql undo".
std::string list_reply_keys(const ModelRequest& request) {
  const Json body = parse_json(request.body);
  std::string keys;
  for (const Json& choice : body.at("response_format")["json_schema"]["schema"]["anyOf"]) {
    keys += (keys.empty() ? "" : " ") + choice["required"].back().get<std::string>();
  }
  return keys;
}

std::string get_system_prompt(const ModelRequest& request) {
  return text_member(request.messages().front(), "content");
}

TEST_CASE("a small model's SQL goes to the tool that the server's classification selects") {
  const Rig fixture({make_sql_reply("WITH p AS (SELECT name FROM pets) SELECT * FROM p"),
                     make_sql_reply("WITH p AS (SELECT 1) DELETE FROM pets WHERE name = 'Rex'"),
                     kDone});
  const Json turn = parse_json(run_small(fixture, {"ask", "--json", "--yes", "Delete Rex"}).out);
  CHECK(turn["steps"][0]["tool"] == "query");
  CHECK(turn["steps"][1]["tool"] == "execute");
  CHECK(fixture.pets() == "Tom;Nemo");

  const auto requests = fixture.requests();
  CHECK_FALSE(parse_json(requests.at(0).body).contains("tools"));
  CHECK(list_reply_keys(requests.at(0)) == "sql undo chat");
  CHECK(list_reply_keys(requests.at(1)) == "sql undo chat answer");
  CHECK(list_reply_keys(requests.at(2)) == "answer");
  CHECK(text_member(requests.at(2).messages()[4], "content").starts_with(R"({"sql":"WITH p)"));
}

TEST_CASE("a small model's write needs approval, and a refusal leaves it only the answer") {
  const Rig fixture({make_sql_reply("DELETE FROM pets"), kDone});
  CHECK(run_small(fixture, {"ask", "Delete all"}).status == 3);
  CHECK(fixture.pets() == Rig::kAllPets);
  CHECK(list_reply_keys(fixture.requests().at(1)) == "answer");
}

TEST_CASE("a reader's small model is offered no write") {
  const Rig fixture({make_sql_reply("DELETE FROM pets"), kDone});
  run_small(fixture, {"ask", "--yes", "--role", "reader", "Delete all"});
  CHECK(list_reply_keys(fixture.requests().at(0)) == "sql chat");
  CHECK(get_system_prompt(fixture.requests().at(0)) != Mentions{"DELETE"});
  CHECK(fixture.pets() == Rig::kAllPets);
}

TEST_CASE("a small model undoes the last change, or one by number") {
  const ModelResponse undo_last = says(R"({"undo":"last"})");
  const Rig fixture({undo_last, kDone, make_sql_reply("DELETE FROM pets"), kDone, undo_last, kDone,
                     says(R"({"undo":2})"), kDone});
  run_small(fixture, {"--yes"}, "Undo\nDelete all\nUndo");
  CHECK(fixture.requests().at(1).last() == Mentions{"There is no change to undo."});
  CHECK(fixture.pets() == Rig::kAllPets);
  run_small(fixture, {"ask", "--yes", "Undo change 2"});
  CHECK(fixture.pets().empty());
}

TEST_CASE("the schema prefix is evaluated before the user types, and only DDL changes it") {
  const Rig fixture({kDone, make_sql_reply("INSERT INTO pets(name) VALUES ('Ada')"), kDone,
                     make_sql_reply("CREATE TABLE toys(label TEXT)"), kDone, kDone});
  PseudoTerminal terminal(fixture.command({"--yes", "--model-profile", "small"}));
  wait_until([&] { return fixture.requests().size() == 1; });
  terminal.await("> ");
  terminal.type("Add Ada, a friend of Rex\n");
  terminal.await("tokens in");
  terminal.await("> ");
  terminal.type("Make a list of toys\n");
  wait_until([&] { return fixture.requests().size() == 6; });

  const auto requests = fixture.requests();
  const std::string prefix = get_system_prompt(requests[0]);
  CHECK(parse_json(requests[0].body)["max_tokens"] == 1);
  CHECK(prefix == Mentions{"\nCREATE TABLE pets(id INTEGER PRIMARY KEY, "});
  CHECK(prefix.size() < 2000);
  CHECK(requests[1].last().starts_with("<database>\nRelevant: pets(id, name, "));
  CHECK(requests[1].last().ends_with(
      ")\nMatch: pets.name = 'Rex' (id = 1)\n</database>\n\nAdd Ada, a friend of Rex"));
  CHECK(get_system_prompt(requests[3]) == prefix);
  CHECK(requests[3].last() == "Make a list of toys");
  CHECK(get_system_prompt(requests[5]) == Mentions{"CREATE TABLE toys(label TEXT);"});
}

TEST_CASE("a schema too large for the prefix is searched for each request") {
  const Rig fixture({kDone});
  std::string script = "CREATE TABLE visits(pet_id INTEGER REFERENCES pets, fee REAL);";
  for (int i = 0; i < 300; ++i) script += fmt::format("CREATE TABLE filler_{}(a, b, c);", i);
  fixture.run(script);
  run_small(fixture, {"ask", "Total fee of the visits of each pet?"});
  const ModelRequest request = fixture.requests().at(0);
  CHECK(request.body != Mentions{"filler"});
  CHECK(request.last() == Mentions{"CREATE TABLE visits(pet_id INTEGER, fee REAL);"});
  CHECK(request.last() == Mentions{"-- JOIN ON visits.pet_id = pets.id"});
}

TEST_CASE("a small model names one of several databases") {
  const Workspace second("CREATE TABLE toys(label TEXT); INSERT INTO toys VALUES ('ball');");
  const Rig fixture({says(R"({"database":"more","sql":"SELECT label FROM toys"})"), kDone});
  run_small(fixture,
            {"ask", "--db", "pets=test.db", "--db", "more=" + second.database(), "Toys of Rex?"});
  const std::string request = fixture.requests().at(0).last();
  CHECK(request.find("Match: pets.name = 'Rex'") < request.find("# Database more"));
  CHECK(fixture.requests().at(0).body == Mentions{R"("enum":["pets","more"])"});
  CHECK(fixture.requests().at(1).last() == Mentions{R"([["ball"]])"});
}

TEST_CASE("a small model is asked to correct SQL errors, three times at most") {
  const Rig fixture({make_sql_reply("SELECT nmae FROM pets"), make_sql_reply("SELECT a FROM pets"),
                     make_sql_reply("SELECT b FROM pets"), kDone});
  run_small(fixture, {"ask", "Names?"});
  CHECK(fixture.requests().at(1).last() == Mentions{"write it again"});
  CHECK(list_reply_keys(fixture.requests().at(2)) != "answer");
  CHECK(list_reply_keys(fixture.requests().at(3)) == "answer");
}

TEST_CASE("a write that changes nothing is not followed by an instruction to retry") {
  const Rig fixture({make_sql_reply("DELETE FROM pets WHERE id = 9"), kDone});
  run_small(fixture, {"ask", "--yes", "Delete pet 9"});
  CHECK(fixture.requests().at(1).last() == Mentions{"Nothing was changed: no row matched"});
  CHECK(fixture.requests().at(1).last() != Mentions{"write it again"});
}

TEST_CASE("a second write does not run, even if the server ignores the grammar") {
  const ModelResponse insert = make_sql_reply("INSERT INTO pets(name) VALUES ('Ada')");
  const Rig fixture({insert, insert, kDone});
  run_small(fixture, {"ask", "--yes", "Add Ada"});
  CHECK(fixture.pets() == "Rex;Tom;Nemo;Ada");
}

TEST_CASE("a call that is quoted in an answer or in prose is neither run nor printed") {
  for (const std::string& reply :
       {dump({{"answer", R"({"tool":"sql","arguments":{"sql":"DELETE FROM pets"}})"}}),
        std::string(R"(Here it is: {"sql":"DELETE FROM pets"})")}) {
    const Rig fixture({says(reply), kDone});
    CHECK(run_small(fixture, {"ask", "--yes", "Show the note"}).out == "Done.\n");
    CHECK(fixture.pets() == Rig::kAllPets);
  }
}

TEST_CASE("a column of a table that is not joined is explained with the join conditions") {
  const Rig fixture;
  fixture.run("CREATE TABLE visits(pet_id INTEGER REFERENCES pets(id), fee REAL)");
  CHECK(fixture.rowtalk({"query", "SELECT pets.name FROM visits"}).err ==
        Mentions{"Each table must be in FROM or JOIN. They join on: visits.pet_id = pets.id."});
}

TEST_CASE("a small model is not told to work around a constraint") {
  const Rig fixture({make_sql_reply("INSERT INTO pets(id, name) VALUES (1, 'Ada')"), kDone});
  run_small(fixture, {"ask", "--yes", "Add Ada with id 1"});
  CHECK(fixture.requests().at(1).last() == Mentions{"UNIQUE"});
  CHECK(fixture.requests().at(1).last() != Mentions{"write it again"});
}

TEST_CASE("a small model reads the first rows of a long result, and its row count") {
  const Rig fixture(
      {make_sql_reply("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n "
                      "LIMIT 90) SELECT i, 'some padding text' FROM n"),
       kDone});
  const Json turn = parse_json(run_small(fixture, {"ask", "--json", "Count"}).out);
  CHECK(turn["steps"][0]["result"]["rows"].size() == 90);
  CHECK(fixture.requests().at(1).last() == Mentions{R"("row_count":90)"});
  CHECK(fixture.requests().at(1).last().size() < 1100);
}

TEST_CASE("a loopback llama-server gets the small profile if its model is small") {
  for (const int64_t parameter_count : {3'000'000'000, 30'000'000'000}) {
    const Json model = {{"id", "any"}, {"meta", {{"n_params", parameter_count}}}};
    const Rig fixture({{.status = 404, .headers = "Server: llama.cpp\r\n", .answers_probe = true},
                       {.body = "{}"},
                       {.body = dump({{"data", Json::array({model})}})},
                       says("Hello.")});
    CHECK(fixture.rowtalk({"ask", "Hello"}).out == "Hello.\n");
    CHECK(parse_json(fixture.requests().at(3).body).contains("tools") ==
          (parameter_count > 10'000'000'000));
  }
}

}  // namespace
}  // namespace rowtalk::test
