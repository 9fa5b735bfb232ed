#include "base/json.hpp"
#include "subject.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kShop =
    "CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT UNIQUE, tax_id TEXT);"
    "CREATE TABLE notes(text INTEGER); INSERT INTO users VALUES (1, 'Ada', 'x'), (2, 'Bo', 'y');";
constexpr const char* kRename =
    R"({"tool":"update_records","arguments":)"
    R"({"table":"users","filters":{"id":1},"values":{"name":"'; --"}}})";
constexpr const char* kNote =
    R"({"tool":"create_records","arguments":{"table":"notes","records":[{"text":1},{"text":2}]}})";
constexpr const char* kRemove =
    R"({"tool":"execute","arguments":{"sql":"DELETE FROM users WHERE id = ?","params":[2]}})";

std::string then(const std::string& call) {
  return fmt::format(R"({{"calls":[{},{}]}})", kRename, call);
}

TEST_CASE("a batch is one change, with one preview and one undo") {
  const Subject subject(each_engine_that_writes(), kShop);
  const std::string before = subject.dump();
  std::vector<std::string> previews;
  Server server(subject.command({"--confirm-above", "0"}),
                {.approve = [&](const std::string& preview) {
                  previews.push_back(preview);
                  return true;
                }});
  const std::string calls = fmt::format(R"("calls":[{},{},{}])", kRename, kNote, kRemove);
  CHECK(server.call("batch", "{" + calls + R"(,"dry_run":true})") == Mentions{R"("inserted":2)"});
  CHECK(subject.dump() == before);

  CHECK(server.json("batch", "{" + calls + "}").at("change") == 1);
  CHECK(subject.rows("SELECT id, name, (SELECT sum(text) FROM notes) FROM users") == "1|'; --|3");
  REQUIRE(previews.size() == 1);
  CHECK(previews[0] == Mentions{"inserts 2 rows"});
  server.undo(1);
  CHECK(subject.dump() == before);
  for (const mcp::Tool& tool : server.tools()) CHECK(tool.name != "batch");
}

TEST_CASE("one bad call leaves the whole batch undone") {
  const Subject subject(each_engine_that_writes(), kShop);
  const std::string before = subject.dump();
  Server server(subject.command({"--yes"}));
  for (const auto& [call, message] : std::vector<std::pair<std::string, std::string>>{
           {"{}", "Call 2: It must be"},
           {R"({"tool":"undo_change","arguments":{"change":1}})", "cannot be part of a batch"},
           {R"({"tool":"batch","arguments":{}})", "cannot be part of a batch"},
           {R"({"tool":"execute","arguments":{"sql":"DELETE FROM users","dry_run":true}})",
            R"(Call 2: Unknown argument "dry_run")"},
           {R"({"tool":"delete_records","arguments":{"table":"users","filters":{}}})",
            "would match every row"},
           {R"({"tool":"execute","arguments":{"sql":"COMMIT"}})", "transaction"},
           {R"({"tool":"execute","arguments":{"sql":"UPDATE users SET name = 'same'"}})",
            "name"}}) {
    CHECK(server.call("batch", then(call)) == Mentions{message});
  }
  CHECK(server.call("batch", R"({"calls":[]})") == Fails{"invalid", "is empty"});
  CHECK(subject.dump() == before);
}

TEST_CASE("an error in a batch names its call, and the record or statement in that") {
  const Subject subject(each_engine_that_writes(), kShop);
  Server server(subject.command({"--yes"}));
  for (
      const auto& [call, start] : std::vector<std::pair<std::string, std::string>>{
          {R"({"tool":"update_records","arguments":)"
           R"({"table":"users","filters":{"id":1},"values":{"name":"Bo"}}})",
           "invalid: Call 3: "},
          {R"({"tool":"create_records","arguments":)"
           R"({"table":"users","records":[{"id":3},{"id":1},{"id":4}]}})",
           "invalid: Call 3, record 2: "},
          {R"({"tool":"execute","arguments":{"sql":"DELETE FROM notes; UPDATE users SET id = 1"}})",
           "invalid: Call 3: Statement 2: "},
          {R"({"tool":"execute","arguments":{"sql":"DELETE notes"}})", "invalid: Call 3: "}}) {
    const std::string script =
        R"({"tool":"execute","arguments":{"sql":"DELETE FROM notes; DELETE FROM notes"}})";
    const std::string calls =
        fmt::format(R"({{"calls":[{},{},{},{}]}})", kNote, script, call, kNote);
    CHECK(server.call("batch", calls).substr(0, start.size()) == start);
  }
  CHECK(server.call("batch", then(R"({"tool":"execute","arguments":)"
                                  R"({"sql":"DELETE FROM notes WHERE txt = 1"}})")) ==
        Mentions{R"(Did you mean "text"?)"});
}

TEST_CASE("each call of a batch has its params counted, even if its SQL is another's") {
  const Subject subject(each_engine_that_writes(), kShop);
  Server server(subject.command({"--yes"}));
  const std::string again =
      R"({"tool":"execute","arguments":{"sql":"DELETE FROM users WHERE id = ?","params":[1,2]}})";
  CHECK(server.call("batch", fmt::format(R"({{"calls":[{},{}]}})", kRemove, again)) ==
        Fails{"invalid", "has 1 placeholder, but params has 2 values"});
}

TEST_CASE("a script gives the rows of its last statement that has any") {
  const Subject subject(each_engine_that_writes(), kShop);
  Server server(subject.command({"--yes"}));
  CHECK(server.rows("execute", sql("DELETE FROM users WHERE id = 1 RETURNING name;"
                                   "DELETE FROM users WHERE id = 9 RETURNING id")) ==
        R"([["Ada"]])");
}

TEST_CASE("a batch gives a role nothing that its calls would not") {
  const Subject subject(each_engine_that_writes(), kShop);
  const std::string before = subject.dump();
  Server support(subject.command(subject.as(
      "support",
      "[roles.support.main]\nread = ['users']\nupdate = ['users']\nhide = {users = ['tax_id']}")));
  CHECK(support.call("batch", then(kRemove)) == Fails{"denied", "may not use execute"});
  CHECK(support.call("batch", then(kNote)) == Fails{"denied", "may not use create_records"});
  CHECK(support.call("batch", then(R"({"tool":"update_records","arguments":{"table":"users",)"
                                   R"("filters":{"tax_id":"y"},"values":{"name":"found"}}})")) ==
        Mentions{"Call 2: "});
  CHECK(Server(subject.command({"--role", "reader"})).call("batch", then(kNote)) ==
        Fails{"denied", "may not use update_records"});
  CHECK(subject.dump() == before);
  CHECK(support.json("batch", then(kRename)).at("change") == 1);
}

}  // namespace
}  // namespace rowtalk::test
