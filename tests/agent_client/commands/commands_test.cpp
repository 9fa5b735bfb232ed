#include <algorithm>

#include "harness/rig.hpp"
#include "support/checks.hpp"
#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

using Words = std::vector<std::string>;

void check_one_message(const Finished& finished, int status, const std::string& part) {
  CHECK(finished.err == Mentions{part});
  CHECK(finished.err.starts_with("rowtalk: "));
  CHECK(std::ranges::count(finished.err, '\n') == 1);
  CHECK(finished.out.empty());
  CHECK(finished.status == status);
}

/// As `rig.rowtalk`, with this environment in place of the rig's own.
Finished run_only_with(const Rig& rig, Words environment, Words arguments) {
  Command command = rig.command(std::move(arguments));
  command.environment = std::move(environment);
  return run(command);
}

TEST_CASE("bad usage and bad settings get one message, and status 2") {
  const Rig rig;
  rig.write("notes.txt",
            "This is no database, though it is long enough to have a header like one.");
  for (const auto& [arguments, part] : std::vector<std::pair<Words, std::string>>{
           {{"--nonsense"}, "--nonsense"},
           {{"ask"}, "REQUEST is required"},
           {{"ask", " "}, "it is empty"},
           {{"ask", "list", "the", "pets"}, "Put a request in quotes"},
           {{"--max-steps", "0"}, "expected a number from 1"},
           {{"undo", "0"}, "expected a number from 1"},
           {{"--base-url", "localhost"}, "is not a URL"},
           {{"missing.db"}, "missing.db"},
           {{"who has a dog?"}, "Put a request in quotes after ask"},
           {{"tols"}, "nearest command is tools"},
           {{"tools", "--db", "notes.txt"}, "notes.txt"},
           {{"tools", "--role", "boss"}, "boss"},
           {{"call", "qurey"}, "Did you mean \"query\"?"},
           {{"call", "query", "{sql:1}"}, "put them in single quotes"},
           {{"call", "query", "[]"}, "as a JSON object"}}) {
    const Finished finished = rig.rowtalk(arguments);
    check_one_message(finished, 2, part);
    CHECK(finished.err != Mentions{"rowtalk-mcp: "});
  }
  check_one_message(run_only_with(rig, {}, {"ask", "--db", "test.db", "Hi"}), 2,
                    "No model is set.");
  CHECK_FALSE(std::filesystem::exists(rig.folder() / "missing.db"));
  CHECK(rig.requests().empty());
}

TEST_CASE("a bad key or an unreachable model gets one message, and the key is never shown") {
  const ModelResponse refusal{.status = 401, .body = std::string("Wrong: ") + Rig::kKey};
  const Rig rig({refusal, refusal, {.status = 0}, {.status = 0}, {.status = 0}});
  check_one_message(rig.rowtalk({"ask", "Hi"}), 1, "Check OPENAI_API_KEY in the environment.");
  const Finished verbose = rig.rowtalk({"ask", "Hi", "--verbose", "--json"});
  CHECK(verbose.out + verbose.err != Mentions{Rig::kKey});
  CHECK(rig.requests().at(0).body != Mentions{Rig::kKey});
  check_one_message(rig.rowtalk({"ask", "Hi"}), 1, "Cannot reach the model at http://127.0.0.1:");
}

TEST_CASE("a .env from Windows works with both of Azure's forms") {
  const Rig rig({says("Current."), says("Dated.")});
  const std::string settings =
      "\xef\xbb\xbfOPENAI_API_KEY=from-file\r\nAZURE_OPENAI_ENDPOINT=" + rig.model_origin() +
      "/\r\nmodel=gpt-4o\r\nDATABASE_PATH=test.db\r\n";
  rig.write(".env", settings);
  CHECK(run_only_with(rig, {"OPENAI_API_KEY=outer"}, {"ask", "Hi"}).out == "Current.\n");
  rig.write(".env", settings + "OPENAI_API_VERSION=2024-10-21\r\n");
  CHECK(run_only_with(rig, {}, {"ask", "Hi"}).out == "Dated.\n");

  const auto requests = rig.requests();
  CHECK(requests.at(0).head == Mentions{"POST /openai/v1/chat/completions "});
  CHECK(requests.at(0).head == Mentions{"Authorization: Bearer from-file\r\n"});
  CHECK(requests.at(0).body == Mentions{R"("model":"gpt-4o")"});
  CHECK(requests.at(1).head ==
        Mentions{"POST /openai/deployments/gpt-4o/chat/completions?api-version=2024-10-21 "});
  CHECK(requests.at(1).head == Mentions{"api-key: from-file\r\n"});
}

TEST_CASE("the demo is the default only when no database is named anywhere") {
  const Rig rig;
  const auto schema = [&](Words arguments, const std::string& variable = "UNUSED=") {
    arguments.insert(arguments.end(), {"call", "describe_schema"});
    return run_only_with(rig, {"ROWTALK_DEFAULT_DEMO=1", variable}, arguments).out;
  };
  rig.write("empty.toml", "# [databases.main]\n");
  rig.write("pets.toml", "databases.main.url = 'test.db'\n");
  CHECK(run_only_with(rig, {}, {"tools"}).status == 2);
  CHECK(schema({}) == Mentions{"receipts"});
  CHECK(schema({"--config", "empty.toml"}) == Mentions{"receipts"});
  CHECK(schema({"--config", "pets.toml"}) == Mentions{"pets"});
  CHECK(schema({"--db", "test.db"}) == Mentions{"pets"});
  CHECK(schema({}, "DATABASE_PATH=test.db") == Mentions{"pets"});
  rig.write(".env", "DATABASE_PATH=test.db");
  CHECK(schema({}) == Mentions{"pets"});
}

TEST_CASE("a config file that is not TOML is refused with its line") {
  const Rig rig;
  for (const char* text : {"[=]", "é = 1"}) {
    rig.write("bad.toml", text);
    const Finished end = run_only_with(rig, {}, {"tools", "--config", "bad.toml"});
    CHECK(end.status == 2);
    CHECK(end.err == Mentions{"bad.toml:1: Error while parsing"});
  }
}

TEST_CASE("ask keeps remarks off stdout, and --json gives the whole turn") {
  ModelResponse remark_and_call = calls("query", sql("SELECT count(*) FROM pets"));
  remark_and_call.body.insert(0, chunk({{"content", "Let me look."}}));
  const Rig rig({remark_and_call, says("Three."), remark_and_call, says("Three.")});

  const Finished plain = rig.rowtalk({"ask", "How many?", "--verbose"});
  CHECK(plain.out == "Three.\n");
  CHECK(plain.err == Mentions{"Let me look.\n"});
  CHECK(plain.err == Mentions{R"("rows":[[3]])"});

  const Json turn = parse_json(rig.rowtalk({"ask", "--json", "How many?"}).out);
  CHECK(text_member(turn, "answer") == "Three.");
  CHECK(dump(turn.at("steps")) ==
        Mentions{R"([{"tool":"query","arguments":{"sql":"SELECT count(*) FROM pets"},"result":{)"});
  CHECK(dump(turn.at("usage")) ==
        R"({"model_calls":2,"prompt_tokens":200,"completion_tokens":20,"total_tokens":220})");
  CHECK(rig.rowtalk({"ask", "--json", "More?"}).out == Mentions{R"("error":"http)"});
}

TEST_CASE("tools lists what the role may use, with options on either side of the command") {
  const Rig rig;
  CHECK(rig.rowtalk({"tools"}).out == Mentions{"delete_records(table, filters, dry_run?)\n"});
  for (const Words& words : {Words{"--role", "reader", "tools"}, Words{"tools", "--role=reader"}}) {
    const std::string listed = rig.rowtalk(words).out;
    CHECK(listed == Mentions{"read_records("});
    CHECK(listed != Mentions{"delete_records("});
  }
}

TEST_CASE("call prints a result with its exact values, and a failure on stderr") {
  const Rig rig;
  const Finished read =
      rig.rowtalk({"call", "query", "-"}, "{\r\n\"sql\": \"SELECT char(27, 127, 155)\"}");
  CHECK(parse_json(read.out).at("rows").at(0).at(0).get<std::string>() == "\x1b\x7f\xc2\x9b");
  CHECK(read.out == Mentions{R"(\u001b\u007f\u009b)"});
  check_one_message(rig.rowtalk({"call", "query", sql("SELECT * FROM pest")}), 1, "pets");
  CHECK(rig.rowtalk({"call", "execute", sql("DELETE FROM pets")}).status == 3);
  CHECK(rig.pets() == Rig::kAllPets);
}

TEST_CASE("output that cannot be written is a failure") {
  const Rig rig;
  Command command = rig.command({"tools"});
  command.arguments.insert(command.arguments.begin(), {"/bin/sh", "-c", "\"$@\" >/dev/full", "sh"});
  check_one_message(run(command), 1, "Not all of the output could be written.");
}

TEST_CASE("changes shows the history, and undo walks back through it") {
  const Rig rig;
  const std::string at_first = rig.dump();
  CHECK(rig.rowtalk({"changes"}).out == "No changes yet.\n");
  rig.rowtalk({"call", "--yes", "execute", sql("DELETE FROM pets WHERE id = 1")});
  CHECK(rig.rowtalk({"call", "--yes", "execute", sql("DROP TABLE pets")}).err ==
        Mentions{"Committed change 2: dropped table pets (2 rows)"});

  CHECK(rig.rowtalk({"undo"}).status == 3);
  CHECK(rig.rowtalk({"undo", "--yes"}).out == "Undid change 2.\n");
  CHECK(rig.rowtalk({"undo", "--yes"}).out == "Undid change 1.\n");
  CHECK(rig.dump() == at_first);
  check_one_message(rig.rowtalk({"undo", "--yes"}), 1, "nothing to undo");
  check_one_message(rig.rowtalk({"undo", "1", "--yes"}), 1, "undone");
  check_one_message(rig.rowtalk({"undo", "--role", "reader"}), 1, "cannot undo");

  const std::string history = rig.rowtalk({"changes"}).out;
  CHECK(history.starts_with("Change 4  2"));
  CHECK(history == Mentions{"admin via rowtalk  (undoes 1)\n"});
  CHECK(history ==
        Mentions{"(undone)\n    deleted 1 row in pets\n    DELETE FROM pets WHERE id = 1\n"});
  CHECK(history == Mentions{"Not committed:\nAttempt, declined"});
  CHECK(history == Mentions{"    would have "});
  CHECK(rig.rowtalk({"changes", "--limit", "1"}).out == Mentions{"There are older changes."});
  CHECK(rig.rowtalk({"changes", "--max-bytes", "400"}).out == Mentions{"Change 1 "});

  CHECK(rig.rowtalk({"undo", "4", "--yes"}).status == 0);
  CHECK(rig.pets() == "Tom;Nemo");
}

TEST_CASE("call reaches the unlisted tools, whose failures are like any other's") {
  const Rig rig;
  const Finished failed =
      rig.rowtalk({"call", "--json", "batch",
                   R"({"calls":[{"tool":"execute","arguments":{"sql":"DELETE FROM pts"}}]})"});
  CHECK(failed.out == Mentions{R"({"error":"invalid")"});
  CHECK(failed.status == 1);
  CHECK(rig.rowtalk({"call", "list_tables"}).out == Mentions{R"("name":"pets")"});
}

TEST_CASE("the history names no host where the client gave no name") {
  const Rig rig;
  Wire wire(rig);
  wire.ask(initialize("2025-11-25"));
  wire.ask(request(1, "tools/call", call_params("execute", "DELETE FROM pets WHERE id = 1")));
  CHECK(rig.rowtalk({"changes"}).out == Mentions{"  editor\n    deleted 1 row"});
}

}  // namespace
}  // namespace rowtalk::test
