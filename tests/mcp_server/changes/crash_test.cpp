#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

const std::vector<std::string> kAdmin = {"--role", "admin", "--yes"};

struct Scenario {
  std::string earlier;  ///< A change made beforehand, if any.
  std::string tool;
  std::string arguments;
};

struct Crash {
  bool acknowledged = false;
  bool committed = false;
  bool survived = false;
};

Host killed_at(int step) {
  return {.environment = {"LD_PRELOAD=" KILL_SWITCH, fmt::format("KILL_AT={}", step)}};
}

std::string schema_in(const std::string& mode) {
  return "PRAGMA journal_mode = " + mode +
         "; CREATE TABLE a(id INTEGER PRIMARY KEY, v); CREATE TABLE b(a REFERENCES a ON DELETE "
         "CASCADE);"
         "INSERT INTO a VALUES (1, 'x'), (2, 'y'); INSERT INTO b VALUES (1), (1), (2);";
}

/// Kills the server at one step of the scenario, and checks what a new server then reports.
Crash crash_at(int step, const std::string& mode, const Scenario& scenario) {
  const Workspace workspace(schema_in(mode));
  const size_t earlier = scenario.earlier.empty() ? 0 : 1;
  if (earlier > 0) Server(workspace, kAdmin).json("execute", sql(scenario.earlier));
  const std::string before = workspace.dump();

  Crash crash;
  try {
    Server victim(workspace, kAdmin, killed_at(step));
    crash.acknowledged = victim.json(scenario.tool, scenario.arguments).contains("change");
    crash.survived = victim.process().finish().status == 0;
  } catch (const mcp::Disconnected&) {
    crash.acknowledged = false;
  }

  Server server(workspace, kAdmin);
  const Json changes = server.json("list_changes")["changes"];
  crash.committed = workspace.dump() != before;
  CHECK((crash.committed || !crash.acknowledged));
  CHECK(dump(changes) != Mentions{"unknown"});
  REQUIRE(changes.size() == earlier + (crash.committed ? 1 : 0));
  if (earlier > 0)
    CHECK(changes.back()["undone"] == (crash.committed && scenario.tool == "undo_change"));
  if (crash.committed) server.json("undo_change", dump({{"change", changes[0]["change"]}}));
  CHECK(workspace.dump() == before);
  return crash;
}

TEST_CASE("after a kill at any step, no acknowledged write is lost and the journal is true") {
  const std::string cascade = "DELETE FROM a WHERE id = 1";
  for (const std::string mode : {"DELETE", "WAL"}) {
    for (const Scenario& scenario :
         std::vector<Scenario>{{"", "execute", sql(cascade)},
                               {cascade, "execute", sql("DROP TABLE b")},
                               {cascade, "undo_change", R"({"change":1})"}}) {
      int lost = 0;
      int committed_unacknowledged = 0;
      for (int step = 1;; ++step) {
        INFO(mode, " ", scenario.arguments, " step ", step);
        const Crash crash = crash_at(step, mode, scenario);
        if (crash.survived) break;
        lost += crash.committed ? 0 : 1;
        committed_unacknowledged += crash.committed && !crash.acknowledged ? 1 : 0;
      }
      // Both sides of the commit were really hit.
      CHECK(lost > 5);
      CHECK(committed_unacknowledged > 0);
    }
  }
}

TEST_CASE("a change to counters alone is never listed as done unless it was") {
  for (int step = 1;; ++step) {
    const Workspace workspace(
        "CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO t VALUES (1)");
    CHECK_THROWS_AS(
        Server(workspace, kAdmin, killed_at(step)).execute("UPDATE sqlite_sequence SET seq = 9"),
        mcp::Disconnected);
    if (workspace.rows("SELECT seq FROM sqlite_sequence") == "9") return;
    const Json changes = Server(workspace).json("list_changes")["changes"];
    CHECK((changes.empty() || changes[0]["outcome"] == "unknown"));
  }
}

TEST_CASE("when other work hides what became of an interrupted change, the journal says so") {
  for (int step = 1;; ++step) {
    const Workspace workspace(schema_in("DELETE"));
    CHECK_THROWS_AS(Server(workspace, kAdmin, killed_at(step)).execute("UPDATE a SET v = 'z'"),
                    mcp::Disconnected);
    if (workspace.rows("SELECT DISTINCT v FROM a") != "z") continue;
    workspace.run("UPDATE a SET v = 'theirs'");
    CHECK(Server(workspace).json("list_changes")["changes"][0]["outcome"] == "unknown");
    return;
  }
}

}  // namespace
}  // namespace rowtalk::test
