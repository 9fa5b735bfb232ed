#include "changes/journal.hpp"

#include <future>

#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

struct Notes {
  Workspace workspace{
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v); INSERT INTO t VALUES (1, 0), (2, 0)"};
  fs::path state = workspace.folder() / ".local/state/rowtalk";
  fs::path file = Journal(state, workspace.database(), {}).file();
};

TEST_CASE_FIXTURE(Notes, "the journal tells who did what, and what was stopped") {
  Server server(workspace, {}, {.approve = [](const std::string& /*preview*/) { return false; }});
  server.json("update_records", R"({"table":"t","filters":{"id":1},"values":{"v":"it's"}})");
  server.execute("DELETE FROM t");
  server.execute("DROP TABLE t");

  Json history = server.json("list_changes");
  CHECK(text_member(history["changes"][0], "time").size() == 20);
  history["changes"][0].erase("time");
  CHECK(dump(history["changes"]) ==
        R"([{"change":1,"role":"editor","host":"test-host","tool":"update_records",)"
        R"("sql":"UPDATE \"t\" SET \"v\" = 'it''s' WHERE \"id\" = 1",)"
        R"("changed":{"t":{"updated":1}},"undone":false}])");
  CHECK(dump(history["attempts"][0]) == Mentions{R"("sql":"DROP TABLE t","outcome":"refused")"});
  CHECK(dump(history["attempts"][1]) == Mentions{R"({"t":{"deleted":2}},"outcome":"declined")"});
  CHECK(workspace.rows("SELECT name FROM sqlite_schema") == "t");
}

TEST_CASE_FIXTURE(Notes, "it is owner-only, versioned, and found by the real path") {
  Server server(workspace);
  server.execute("DELETE FROM t WHERE id = 1");
  for (const auto& entry : fs::recursive_directory_iterator(workspace.folder() / ".local")) {
    CHECK((entry.status().permissions() & ~fs::perms::owner_all) == fs::perms::none);
  }
  CHECK(Outsider(file).rows("PRAGMA user_version") == "2");
  fs::create_symlink(workspace.database(), workspace.folder() / "link.db");
  CHECK(run({{program("rowtalk"), "changes", "--db", "link.db"}, workspace.folder()}).out ==
        Mentions{"DELETE FROM t"});

  Outsider(file).run("PRAGMA user_version = 3");
  CHECK(Server(workspace).execute("DELETE FROM t") == Fails{"failed", "newer Rowtalk"});
}

TEST_CASE_FIXTURE(Notes, "if it cannot be written, the change does not happen") {
  const std::string original = workspace.dump();
  const std::string blocked = workspace.write("file", "") + "/state";
  CHECK(Server(workspace, {"--state-dir", blocked}).execute("DELETE FROM t WHERE id = 1") ==
        Fails{"failed", "Nothing was changed"});

  Server server(workspace);
  server.execute("DELETE FROM t WHERE 0");
  Outsider(file).run(
      "CREATE TRIGGER full BEFORE INSERT ON changes BEGIN SELECT RAISE(FAIL, 'disk full'); END");
  CHECK(server.execute("DELETE FROM t WHERE id = 1") == Fails{"failed", "disk full"});
  CHECK(workspace.dump() == original);
}

TEST_CASE_FIXTURE(Notes, "a commit that a reader holds off is not listed as a change") {
  Server server(workspace, {"--timeout", "0.3"});
  Outsider reader(workspace.database());
  reader.run("BEGIN; SELECT * FROM t");
  CHECK(server.execute("DELETE FROM t WHERE id = 1") == Fails{"busy", "Nothing was changed"});
  reader.run("COMMIT");
  CHECK(server.json("list_changes")["changes"].empty());
  CHECK(server.execute("DELETE FROM t WHERE id = 1") == Mentions{R"("change":1)"});
}

TEST_CASE_FIXTURE(Notes, "several servers share it") {
  const std::string original = workspace.dump();
  std::vector<std::future<void>> writers(3);
  for (auto& writer : writers) {
    writer = std::async(std::launch::async, [&] {
      Server server(workspace);
      for (int i = 0; i < 20; ++i)
        server.json("execute", sql("UPDATE t SET v = v + 1 WHERE id = 1"));
    });
  }
  for (auto& writer : writers) writer.get();
  CHECK(workspace.rows("SELECT v FROM t WHERE id = 1") == "60");

  Server server(workspace);
  CHECK(server.json("list_changes", R"({"before":31,"limit":1})")["changes"][0]["change"] == 30);
  for (int change = 60; change > 0; --change) REQUIRE(server.undo(change) == Mentions{"updated"});
  CHECK(workspace.dump() == original);
}

struct OneRow : Delta {
  const Outline& outline() const override { return shape; }
  void for_each_row(const Visitor& visit) const override { visit({0, image, ""}); }

  Outline shape{{{"t"}}};
  std::string image = std::string(1000, 'x');
};

TEST_CASE_FIXTURE(Notes, "it keeps within its retention") {
  Journal journal(state, "somewhere", {.changes = 10, .attempts = 2, .undo_bytes = 3500});
  const Journal::Lock lock = journal.lock(Deadline::never());
  for (int i = 0; i < 15; ++i) {
    journal.finish(journal.begin({}, OneRow()), ChangeEntry::State::done);
    journal.record({.outcome = "refused"});
  }
  CHECK(
      Outsider(journal.file())
          .rows("SELECT min(number), max(number), (SELECT count(*) FROM attempts) FROM changes") ==
      "6|15|2");
  CHECK(journal.delta_of(13) != nullptr);
  CHECK(journal.delta_of(12) == nullptr);
  CHECK(journal.find(12)->why_not_undoable == Mentions{"dropped"});
}

TEST_CASE_FIXTURE(Notes, "a digest is as the format describes it") {
  workspace.run(
      "CREATE TABLE docs(body); INSERT INTO docs VALUES ('a'), ('b');"
      "CREATE VIRTUAL TABLE words USING fts5(body, content = docs)");
  Server(workspace, {"--role", "admin", "--yes"}).json("execute", sql("DROP TABLE words"));
  CHECK(Outsider(file).rows("SELECT sum(instr(data, CAST('6d64ae75f15b23ef' AS BLOB)) > 0) "
                            "FROM deltas") == "1");
}

TEST_CASE("a journal of format 1 opens whole") {
  const Workspace workspace;
  const fs::path file = Journal(workspace.folder() / "state", workspace.database(), {}).file();
  make_private_folder(file.parent_path());
  Outsider(file).run(read_text_file(source_file("tests/mcp_server/changes/journal_format_1.sql")) +
                     fmt::format("UPDATE about SET location = '{}'", workspace.database()));

  Server server(workspace, {"--state-dir", "state", "--role", "admin", "--yes"});
  CHECK(server.json("list_changes")["attempts"][0]["outcome"] == "refused");
  CHECK(server.undo(2) == Mentions{"created table pets (2 rows)"});
  CHECK(server.undo(1) == Mentions{R"("pets":{"inserted":1,"updated":1})"});
  CHECK(workspace.rows("SELECT id, quote(v) FROM pets") == "-1|1.5;2|X'00FF';3|'é'");
  CHECK(workspace.rows("SELECT name FROM sqlite_schema WHERE type = 'index'") == "by_v");
  CHECK(Outsider(file).rows("PRAGMA user_version") == "2");
}

}  // namespace
}  // namespace rowtalk::test
