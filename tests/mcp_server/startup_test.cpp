#include <filesystem>
#include <thread>

#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

/// Starts the server, makes one call and closes its input.
Finished ask_once(const Workspace& workspace, std::vector<std::string> arguments,
                  const std::string& tool = "query", const std::string& text = "SELECT 1",
                  std::vector<std::string> environment = {}) {
  arguments.insert(arguments.begin(), program("rowtalk-mcp"));
  Json params = call_params(tool, text);
  params["_meta"] = modern_meta();
  return run({std::move(arguments), workspace.folder(), std::move(environment)},
             request(1, "tools/call", params));
}

void check_refused(const Finished& end, const std::string& cause) {
  CHECK(end.status == 2);
  CHECK(end.out.empty());
  CHECK(end.err == Mentions{cause});
  CHECK(std::ranges::count(end.err, '\n') == 1);
}

TEST_CASE("a mistyped path is an error and creates nothing, unless asked to") {
  const Workspace workspace;
  for (const char* path : {"typo.db", ":memory:", "file:typo.db?mode=rwc"}) {
    check_refused(ask_once(workspace, {path}), "--create");
  }
  CHECK_FALSE(fs::exists(workspace.folder() / "typo.db"));
  CHECK(ask_once(workspace, {"typo.db", "--create"}).status == 0);
  CHECK(fs::exists(workspace.folder() / "typo.db"));
}

TEST_CASE("what cannot be served gets one line with the cause") {
  const Workspace workspace("CREATE TABLE t(x); INSERT INTO t VALUES (zeroblob(50000))");
  workspace.write("notes.txt", std::string(500, 'x'));
  check_refused(ask_once(workspace, {"notes.txt"}), "is not a SQLite database");
  check_refused(ask_once(workspace, {"."}), "is not a file");
  check_refused(ask_once(workspace, {}), "No database is named");
  check_refused(ask_once(workspace, {"test.db", "--demo"}), "its own name");
  check_refused(ask_once(workspace, {"test.db", "--role", "editer"}), R"(Did you mean "editor"?)");
  check_refused(ask_once(workspace, {"test.db", "--max-rows", "0"}), "--max-rows");
  check_refused(ask_once(workspace, {"--scratch", "notes.txt"}), "notes.txt");
  const Finished url = ask_once(workspace, {"mysql://me:hunter2@db/x"});
  check_refused(url, "does not open mysql");
  CHECK(url.err != Mentions{"hunter2"});
  for (const char* address : {"host=db user=me password=hunter2", "password=hunter2 host=db",
                              "Host=db;Password=hunter2", "jdbc:postgresql://db/x?password=hunter2",
                              "'postgresql://me:hunter2@db/x'", "postgres:/me:hunter2@db/x"}) {
    const Finished near = ask_once(workspace, {address, "--create"});
    check_refused(near, "neither a file nor a URL");
    CHECK(near.err != Mentions{"hunter2"});
  }
  fs::resize_file(workspace.database(), 6000);
  check_refused(ask_once(workspace, {"test.db"}), "is damaged");
}

TEST_CASE("the database is named by an argument, by --db or by DATABASE_PATH") {
  const Workspace workspace("CREATE TABLE t(x); INSERT INTO t VALUES (42)");
  const std::string read = "SELECT x FROM t";
  CHECK(ask_once(workspace, {"--db", "shop=test.db"}, "query", read).out == Mentions{"[[42]]"});
  CHECK(ask_once(workspace, {}, "query", read, {"DATABASE_PATH=test.db"}).out ==
        Mentions{"[[42]]"});
  CHECK(ask_once(workspace, {"test.db"}, "query", read, {"DATABASE_PATH=no.db"}).status == 0);
  CHECK_FALSE(fs::exists(workspace.folder() / ".local"));
}

TEST_CASE("the demo lasts, and a scratch database does not") {
  const Workspace workspace;
  const std::string insert = "INSERT INTO users (name) VALUES ('Zed')";
  const std::string count = "SELECT count(*) FROM users WHERE name = 'Zed'";
  ask_once(workspace, {"--demo"}, "execute", insert);
  CHECK(ask_once(workspace, {"--demo"}, "query", count).out == Mentions{"[[1]]"});
  CHECK(
      ask_once(workspace, {"--demo"}, "query", "SELECT * FROM receipts WHERE receipt_id = 3").out ==
      Mentions{R"([[3,\"Woodrow Wilson\",53.43,5.43]])"});

  workspace.write("s.sql", "\xef\xbb\xbf-- users\r\nBEGIN;\r\nCREATE TABLE users(name);\r\n");
  CHECK(ask_once(workspace, {"--scratch", "s.sql"}, "execute", insert).out == Mentions{"inserted"});
  CHECK(ask_once(workspace, {"--scratch", "s.sql"}, "query", count).out == Mentions{"[[0]]"});
}

TEST_CASE("a database that is replaced or removed while open is noticed") {
  const Workspace workspace("CREATE TABLE t(x); INSERT INTO t VALUES ('old')");
  const Workspace other("CREATE TABLE t(x); INSERT INTO t VALUES ('new')");
  Server server(workspace);
  CHECK(server.query("SELECT x FROM t") == Mentions{"old"});
  fs::rename(other.database(), workspace.database());
  CHECK(server.query("SELECT x FROM t") == Mentions{"new"});
  fs::remove(workspace.database());
  CHECK(server.execute("DELETE FROM t") == Fails{"failed", "moved or deleted"});
}

TEST_CASE("the log of a replaced database never reaches the new one") {
  const std::string setup = "PRAGMA journal_mode = WAL; CREATE TABLE t(x); INSERT INTO t VALUES ";
  const Workspace workspace(setup + "('old')");
  const Workspace other(setup + "('new')");
  const std::string aside = workspace.database() + ".aside";
  Server server(workspace);
  server.json("execute", sql("UPDATE t SET x = 'logged'"));

  fs::rename(workspace.database(), aside);
  CHECK(server.query("SELECT x FROM t") == Fails{"failed", "moved or deleted"});
  fs::rename(aside, workspace.database());
  CHECK(server.rows("query", sql("SELECT x FROM t")) == R"([["logged"]])");

  fs::create_hard_link(workspace.database(), aside);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Files' times can be that coarse.
  fs::rename(other.database(), workspace.database());
  SUBCASE("the old file gets its log") {
    CHECK(server.rows("query", sql("SELECT x FROM t")) == R"([["new"]])");
    CHECK(Outsider(aside).rows("SELECT x FROM t") == "logged");
  }
  SUBCASE("also if the server only ends") { server.process().finish(); }
  SUBCASE("a log that has since been written to is left for the owner") {
    fs::last_write_time(workspace.database() + "-wal", fs::file_time_type::clock::now());
    CHECK(server.query("SELECT x FROM t") == Fails{"failed", "test.db-wal"});
    CHECK(server.execute("DELETE FROM t") == Fails{"failed", "test.db-wal"});
    for (const char* ending : {"-wal", "-shm"}) fs::remove(workspace.database() + ending);
    CHECK(server.rows("query", sql("SELECT x FROM t")) == R"([["new"]])");
  }
  CHECK(workspace.rows("SELECT x FROM t") == "new");
}

}  // namespace
}  // namespace rowtalk::test
