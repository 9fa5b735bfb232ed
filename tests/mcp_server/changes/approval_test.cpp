#include "base/text.hpp"
#include "mcp/session.hpp"
#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

const Json kCanAsk = {{"elicitation", Json::object()}};
const Json kYes = {{"action", "accept"}, {"content", {{"approve", true}}}};

struct Numbers {
  Workspace workspace{R"(
    CREATE TABLE t(id INTEGER PRIMARY KEY, v); CREATE TABLE few(v); INSERT INTO few VALUES (1), (2), (3), (4);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) INSERT INTO t SELECT i, 0 FROM n LIMIT 200;
    CREATE TABLE odd(rowid, _rowid_, oid); CREATE TABLE one(v); INSERT INTO one VALUES (1);)"};
  std::string original = workspace.dump();
};

TEST_CASE_FIXTURE(Numbers, "a person is asked by the rules of --confirm-above") {
  Server server(workspace, {"--role", "admin"});
  const auto asks = [&](const std::string& text) {
    return server.json("execute", dump({{"sql", text}, {"dry_run", true}}))["needs_approval"] ==
           true;
  };
  CHECK_FALSE(asks("UPDATE t SET v = 1 WHERE id <= 50"));
  CHECK(asks("UPDATE t SET v = 1 WHERE id <= 51"));
  CHECK(asks("UPDATE t SET v = 1 WHERE id <= 50; INSERT INTO few VALUES (5)"));
  CHECK_FALSE(asks("DELETE FROM few WHERE v <= 2"));
  CHECK(asks("DELETE FROM few WHERE v <= 3"));
  CHECK_FALSE(asks("DELETE FROM one"));
  CHECK(asks("CREATE INDEX i ON t(v)"));
  CHECK(asks("INSERT INTO odd VALUES (1, 2, 3)"));
  CHECK_FALSE(asks("DELETE FROM t WHERE 0"));
}

TEST_CASE_FIXTURE(Numbers, "only accept with approve true approves") {
  Wire wire(workspace);
  wire.ask(initialize("2025-06-18", kCanAsk));
  for (const char* answer : {R"("result":{"action":"accept"})", R"("result":{"action":"cancel"})",
                             R"("result":{"action":"accept","content":{}})",
                             R"("result":{"action":"accept","content":{"approve":"true"}})",
                             R"("result":{"action":"accept","content":{"approve":1}})",
                             R"("result":{"action":"decline","content":{"approve":true}})",
                             R"("error":{"code":-1,"message":"no"})"}) {
    const Json question =
        wire.ask(request(1, "tools/call", call_params("execute", "DELETE FROM t")));
    CHECK(
        dump(question["params"]["requestedSchema"]) ==
        R"({"type":"object","properties":{"approve":{"type":"boolean","title":"Approve"}},"required":["approve"]})");
    const Json reply =
        wire.ask(fmt::format(R"({{"jsonrpc":"2.0","id":{},{}}})", dump(question["id"]), answer));
    CHECK(reply["result"]["_meta"]["rowtalk/error"] == "declined");
  }

  const Json question = wire.ask(request(2, "tools/call", call_params("execute", "DELETE FROM t")));
  CHECK(wire.ask(cancel(2))["params"]["requestId"] == question["id"]);
  wire.send(dump({{"jsonrpc", "2.0"}, {"id", question["id"]}, {"result", kYes}}));

  wire.ask(request(3, "tools/call", call_params("execute", "DELETE FROM t")));
  CHECK(wire.child.finish().out == Mentions{"did not answer"});
  CHECK(workspace.dump() == original);
}

TEST_CASE_FIXTURE(Numbers, "requestState approves one call, once") {
  Wire wire(workspace);
  const auto call = [&](const std::string& text, const Json& state, const Json& answer = kYes) {
    Json params = call_params("execute", text);
    params.update({{"_meta", modern_meta(kCanAsk)}, {"inputResponses", {{"approval", answer}}}});
    if (!state.is_null()) params["requestState"] = state;
    return wire.ask(request(1, "tools/call", params))["result"];
  };
  const std::string bump = "UPDATE t SET v = v + 1";
  const Json first = call(bump, nullptr);
  CHECK(first["resultType"] == "input_required");
  CHECK(call(bump, "forged")["isError"] == true);
  CHECK(call("DELETE FROM t", first["requestState"])["isError"] == true);
  const Json again = call(bump, first["requestState"], nullptr);
  CHECK(again["resultType"] == "input_required");
  CHECK(workspace.dump() == original);

  CHECK_FALSE(call(bump, again["requestState"]).contains("isError"));
  CHECK(call(bump, again["requestState"])["isError"] == true);
  CHECK(workspace.rows("SELECT sum(v) FROM t") == "200");
}

TEST_CASE_FIXTURE(Numbers, "a host that cannot ask gets the command for the person to run") {
  Server server(workspace);
  for (const size_t padding : {0, 20'000}) {
    const std::string value = fmt::format("it's $(x) `y` \"\n{}", std::string(padding, '.'));
    const std::string refusal = server.execute("UPDATE t SET v = " + enclose(value, '\''));
    CHECK(refusal == Fails{"declined", "updates 200 of 200 rows in t"});
    CHECK(refusal == Mentions{"Do not split"});
    CHECK(refusal != Mentions{"--yes"});
    CHECK(refusal.size() <= 16000);

    const std::string line = refusal.substr(refusal.rfind("\nrowtalk call") + 8);
    const TemporaryFolder elsewhere;
    const Finished end =
        run({{"/bin/sh", "-c", program("rowtalk") + line + " --yes"}, elsewhere.path()});
    CHECK(end.out == Mentions{R"("updated":200)"});
    CHECK(workspace.rows("SELECT DISTINCT v FROM t") == value);
  }
  CHECK(server.json("list_changes")["changes"].size() == 2);
}

TEST_CASE_FIXTURE(Numbers, "a change that cannot be undone says so") {
  std::string shown;
  Server server(workspace, {},
                {true, [&](const std::string& text) { return !(shown = text).empty(); }});
  CHECK(server.execute("INSERT INTO odd VALUES (1, 2, 3)") ==
        R"({"change":1,"changed":{"odd":{"inserted":1}},"undoable":false})");
  CHECK(shown == Mentions{"CANNOT be undone"});
  CHECK(server.undo(1) == Fails{"invalid", "cannot be undone"});
}

/// Asks once, and remembers the answers that it hears.
struct Asker : mcp::ToolSet {
  std::vector<mcp::Tool> list() const override { return {}; }

  mcp::Outcome call(const mcp::Call& /*call*/) override {
    return mcp::Question{"Sure?", [this](mcp::Answer answer, const Cancellation& /*cancellation*/) {
                           answers.push_back(answer);
                           return mcp::ToolResult{"resumed"};
                         }};
  }

  std::vector<mcp::Answer> answers;
};

TEST_CASE("a question expires, in both eras") {
  Asker tools;
  mcp::Server server({.question_lifetime = Seconds(0)}, tools);
  const Cancellation never;
  Json sent;
  mcp::Session session(server, [&](std::string_view line) { sent = parse_json(line); }, never);

  Json params = {{"name", "x"}, {"_meta", modern_meta(kCanAsk)}};
  session.receive(request(1, "tools/call", params))();
  params.update(
      {{"requestState", sent["result"]["requestState"]}, {"inputResponses", {{"approval", kYes}}}});
  session.receive(request(2, "tools/call", params))();
  CHECK(text_of(sent) == Mentions{"expired"});

  session.receive(initialize("2025-11-25", kCanAsk))();
  session.receive(request(3, "tools/call", {{"name", "x"}}))();
  CHECK(tools.answers == std::vector{mcp::Answer::none, mcp::Answer::none});
}

}  // namespace
}  // namespace rowtalk::test
