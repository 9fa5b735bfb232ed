#include <fstream>

#include "base/json.hpp"
#include "postgres_support/database.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

std::string text_of(int megabytes) {
  return fmt::format("repeat(repeat('x', 10000), {})", megabytes * 100);
}

TEST_CASE("a giant row or message is refused before it has all come") {
  const PostgresDatabase db(fmt::format(
      "CREATE FUNCTION shout() RETURNS int LANGUAGE plpgsql AS $$BEGIN RAISE INFO '%', {0}; "
      "RETURN 1; END$$;"
      "CREATE FUNCTION mutter() RETURNS int LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE '%', {0}; "
      "RETURN 1; END$$",
      text_of(140)));
  for (const std::string& url : {db.url(), Cluster::get().tls_url(db.name)}) {
    CAPTURE(url);
    Server server(db.command_at(url));
    CHECK(server.query("SELECT " + text_of(300)) == Fails{"invalid", "limit of 128 MiB"});
    db.await("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'ClientWrite'", "0");
    CHECK(server.rows("query", sql("SELECT 1")) == "[[1]]");
#ifndef ROWTALK_SANITIZED
    std::ifstream status(fmt::format("/proc/{}/status", server.process().pid()));
    const std::string figures(std::istreambuf_iterator<char>(status), {});
    CHECK(std::stol(figures.substr(figures.find("VmHWM:") + 6)) < 200'000);
#endif
  }
  Server server(db.command());
  CHECK(server.query("SELECT shout()") == Fails{"invalid", "limit of 128 MiB"});
  CHECK(server.query("SELECT " + text_of(140) + "::int") == Fails{"invalid", "limit of 128 MiB"});
  CHECK(server.rows("query", sql("SELECT mutter()")) == "[[1]]");
  CHECK(server.query("SELECT " + text_of(70) + " FROM generate_series(1, 3)") ==
        Mentions{R"("bytes":70000000}]],"row_count":3,"truncated":false)"});
}

TEST_CASE("giant arrays are refused, also where their text is short") {
  const PostgresDatabase db(fmt::format("CREATE TYPE wide AS ({} int)", std::string(60, 'a')));
  Server server(db.command());
  CHECK(server.query("SELECT ARRAY[" + text_of(40) + "]") == Fails{"invalid", "limit of 32 MiB"});
  CHECK(server.query(fmt::format("SELECT ARRAY[{0}], ARRAY[{0}]", text_of(20))) ==
        Fails{"invalid", "limit of 32 MiB"});
  CHECK(server.query("SELECT array_fill(ROW(1)::wide, ARRAY[600000])") ==
        Fails{"invalid", "limit of 32 MiB"});
  CHECK(server.query("SELECT array_fill(1, ARRAY[600000])") == Mentions{R"("bytes":1200001})"});
}

TEST_CASE("a write that returns too much changes nothing") {
  const PostgresDatabase db("CREATE TABLE t (id int PRIMARY KEY)");
  Server server(db.command({"--yes"}));
  CHECK(server.execute("INSERT INTO t VALUES (1); INSERT INTO t VALUES (2) RETURNING " +
                       text_of(140)) == Fails{"invalid", "limit of 128 MiB"});
  CHECK(server.execute("INSERT INTO t VALUES (1), (2) RETURNING " + text_of(70)) ==
        Fails{"invalid", "limit of 128 MiB"});
  CHECK(db.rows("SELECT count(*) FROM t") == "0");
  // The result is full long before the limit.
  CHECK(server.execute("INSERT INTO t SELECT generate_series(1, 140) RETURNING " + text_of(1)) ==
        Mentions{R"("truncated":true)"});
  CHECK(db.rows("SELECT count(*) FROM t") == "140");
}

TEST_CASE("a giant row can be changed, and large ones put back") {
  const PostgresDatabase db("CREATE TABLE t (id int PRIMARY KEY, body text)");
  Server server(db.command({"--yes", "--timeout", "300"}));
  const std::string insert = "INSERT INTO t VALUES (1, " + text_of(140) + ")";
  CHECK(server.call("execute", dump({{"sql", insert}, {"dry_run", true}})) ==
        Mentions{"one of its rows is over 64 MiB"});
  db.run(insert);
  CHECK(server.execute("DELETE FROM t") == Mentions{R"({"deleted":1}},"undoable":false)"});
  // As XML, in which old rows come, these two are over the limit together.
  db.run("INSERT INTO t SELECT generate_series(1, 2), repeat(repeat('&', 1000), 14000)");
  const int64_t change = server.json("execute", sql("DELETE FROM t")).at("change");
  CHECK(db.rows("SELECT count(*) FROM t") == "0");
  CHECK(server.undo(change) == Mentions{R"("inserted":2)"});
  CHECK(db.rows("SELECT sum(length(body)) FROM t") == "28000000");
}

#ifndef ROWTALK_SANITIZED  // Under ThreadSanitizer it takes over a minute.
TEST_CASE("a row that a journal holds is put back, however large") {
  const PostgresDatabase db("CREATE TABLE t (body bytea); INSERT INTO t VALUES ('a')");
  Server server(db.command({"--yes", "--timeout", "300"}));
  server.json("execute", sql("DELETE FROM t"));
  const auto folder = db.workspace.folder() / ".local/state/rowtalk/journals";
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".db") continue;
    // As version 0.2.0 would keep a deleted row of 64 MiB.
    Outsider(file.path())
        .run(
            "UPDATE deltas SET data = CAST(x'010004858080200480808020' || zeroblob(1 << 26) || "
            "x'0400' "
            "AS BLOB) WHERE id % 65536 = 1");
  }
  CHECK(server.undo(1) == Mentions{R"("inserted":1)"});
  CHECK(db.rows("SELECT length(body) FROM t") == "67108864");
}
#endif

}  // namespace
}  // namespace rowtalk::test
