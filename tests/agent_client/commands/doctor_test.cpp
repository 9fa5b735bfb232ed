#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

const std::vector<ModelResponse> kHealthy = {calls("count_rows", R"({"table":"pets"})"),
                                             says("42")};

TEST_CASE("doctor passes a sound setup, and sends the model no data") {
  const Rig rig(kHealthy);
  const Finished finished = rig.rowtalk({"doctor"});
  CHECK(finished.out ==
        Mentions{"/v1 (OPENAI_BASE_URL in the environment), with OPENAI_API_KEY in"});
  CHECK(finished.out == Mentions{"ok     database: SQLite"});
  CHECK(finished.out == Mentions{"ok     tool calls: "});
  CHECK(finished.status == 0);
  CHECK(rig.requests().at(1).body != Mentions{"Rex"});
}

TEST_CASE("doctor goes on past a fault, says what to fix, and prints no key") {
  const Rig rig({{.status = 401, .body = std::string("Bad key ") + Rig::kKey}});
  const Finished finished = rig.rowtalk({"doctor", "--verbose", "--db", "missing.db"});
  CHECK(finished.out == Mentions{"FAULT  server: "});
  CHECK(finished.out == Mentions{"missing.db"});
  CHECK(finished.out == Mentions{"refused the API key. Check OPENAI_API_KEY in the environment."});
  CHECK(finished.out + finished.err != Mentions{Rig::kKey});
  CHECK(finished.status == 2);

  const Finished unset = rig.rowtalk({"doctor", "--model", "groq/m"});
  CHECK(unset.out == Mentions{"Set GROQ_API_KEY"});
  CHECK(unset.out == Mentions{"ok     database: "});
  CHECK(unset.out == Mentions{"skip   model: "});
}

TEST_CASE("doctor prints no password of an address") {
  const Rig rig({{.status = 401, .body = "Bad password hunter2"}});
  const std::string place =
      "://me:hunter2@" + rig.model_origin().substr(std::string_view("http://").size());
  const Finished finished =
      rig.rowtalk({"doctor", "--verbose", "--base-url", "http" + place, "--db",
                   "postgresql://me:hunter2@/x?host=" + rig.folder().string()});
  CHECK(finished.out == Mentions{"Bad password [key]"});
  CHECK(finished.out + finished.err != Mentions{"hunter2"});
  CHECK(finished.status != 0);
}

TEST_CASE("doctor finds a model that cannot call tools, or cannot take a result") {
  const Finished talker = Rig({says("There are three.")}).rowtalk({"doctor"});
  CHECK(talker.out == Mentions{"ok     model: "});
  CHECK(talker.out == Mentions{"FAULT  tool calls: The model did not call a tool"});
  CHECK(talker.status == 1);
  CHECK(Rig({kHealthy[0], refuses("No results")}).rowtalk({"doctor"}).out ==
        Mentions{"FAULT  tool calls: "});
}

TEST_CASE("doctor tells of what had to be done differently") {
  const Rig rig({refuses("m does not support tools"),
                 says(R"({"tool":"count_rows","arguments":{}})"), says("42")});
  const Finished finished = rig.rowtalk({"doctor"});
  CHECK(finished.out == Mentions{"note   model: This model has no tool calling of its own"});
  CHECK(finished.status == 0);
}

TEST_CASE("doctor checks each database and each other server") {
  const Rig rig(kHealthy);
  const Workspace second("CREATE TABLE a(x); CREATE TABLE b(x);");
  rig.write("mcp.json",
            dump({{"mcpServers",
                   {{"good", {{"command", program("rowtalk-mcp")}, {"args", {rig.database()}}}},
                    {"bad", {{"command", "./missing"}}}}}}));
  const Finished finished = rig.rowtalk({"doctor", "--db", "pets=test.db", "--db",
                                         "more=" + second.database(), "--mcp-config", "mcp.json"});
  CHECK(finished.out == Mentions{"1 table\nok     database more: "});
  CHECK(finished.out ==
        Mentions{
            "2 tables\nok     server good: started\nFAULT  server bad: Cannot find the program"});
  CHECK(finished.status == 1);
}

TEST_CASE("doctor does not download a local model, even with --download") {
  const Rig rig;
  Command command = rig.command({"doctor", "--download", "--model", "local/owner/repo"});
  command.environment.push_back("HF_ENDPOINT=" + rig.model_origin());
  CHECK(run(command).out == Mentions{"FAULT  model: owner/repo has not been downloaded."});
  CHECK(rig.requests().empty());
}

}  // namespace
}  // namespace rowtalk::test
