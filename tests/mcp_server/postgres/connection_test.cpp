#include <csignal>

#include "postgres_support/database.hpp"
#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kBusy =
    "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'rowtalk' AND datname = "
    "current_database() AND state <> 'idle'";
constexpr const char* kSleeping =
    "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
constexpr const char* kCountless =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";

TEST_CASE("a cap, a timeout and a cancellation each stop the server's work") {
  const PostgresDatabase db;
  for (const std::string& url : {db.url(), db.pooled_url(), Cluster::get().tls_url(db.name)}) {
    CAPTURE(url);
    Server capped(db.command_at(url, {"--max-rows", "3"}));
    for (const char* limit : {"", " LIMIT ALL"}) {
      CHECK(capped.query(kCountless + std::string(limit)) ==
            Mentions{R"([[1],[2],[3]],"row_count":3,"truncated":true)"});
      db.await(kBusy, "0");
    }
    CHECK(capped.query("SELECT 1 / (5 - i) FROM generate_series(1, 9) i") ==
          Mentions{R"("truncated":true)"});

    Server hurried(db.command_at(url, {"--timeout", "1"}));
    CHECK(hurried.query("SELECT pg_sleep(1000)") == Fails{"timeout", ""});
    db.await(kBusy, "0");

    Wire wire(db.command_at(url, {"--timeout", "1000"}));
    wire.ask(initialize("2025-11-25"));
    wire.send(request(1, "tools/call", call_params("query", "SELECT pg_sleep(1000)")));
    db.await(kSleeping, "1");
    wire.send(cancel(1));
    db.await(kBusy, "0");
    CHECK(text_of(wire.ask(request(2, "tools/call", call_params("query", "SELECT 7")))) ==
          Mentions{"[[7]]"});

    wire.send(request(3, "tools/call", call_params("query", "SELECT pg_sleep(1000)")));
    db.await(kSleeping, "1");
    wire.child.signal(SIGKILL);
    db.await(kSleeping, "0");
  }
}

TEST_CASE("nothing is left in a pooler's sessions") {
  const PostgresDatabase db("CREATE TABLE t AS SELECT 1 AS a");
  PostgresClient other(db.pooled_url());
  Server server(db.command_at(db.pooled_url()));
  CHECK(server.rows("read_records", R"({"table":"t"})") == "[[1]]");
  // This takes the session that has been used so far, and spoils it.
  other.run("SET bytea_output = escape; COMMIT; BEGIN");
  CHECK(
      other.rows("SELECT current_setting('lock_timeout'), count(*) FROM pg_prepared_statements") ==
      "0|0");
  CHECK(server.rows("read_records", R"({"table":"t"})") == "[[1]]");
  other.run("COMMIT");
  for (int i = 0; i < 3; ++i)
    CHECK(server.rows("query", sql("SELECT 'a'::bytea")) == R"([[{"blob":"YQ=="}]])");
}

TEST_CASE("a read replica serves every read") {
  const PostgresDatabase db("CREATE TABLE t AS SELECT 'Oslo' AS city");
  Server server(db.command_at(Cluster::get().replica_url("app", db.name)));
  CHECK(server.rows("read_records", R"({"table":"t"})") == R"([["Oslo"]])");
  CHECK(server.call("describe_schema", R"({"search":"oslo"})") == Mentions{"Match: t.city"});
  CHECK(server.call("check_sql", sql("DELETE FROM t")) == Mentions{R"("kind":"write")"});
}

TEST_CASE("a lost connection is made again") {
  const PostgresDatabase db("CREATE TABLE t AS SELECT 1 AS a");
  Server server(db.command());
  CHECK(server.rows("query", sql("TABLE t")) == "[[1]]");
  Cluster::get().stop();
  Cluster::get().start();
  CHECK(server.rows("query", sql("TABLE t")) == "[[1]]");
  Cluster::get().stop(true);
  CHECK(server.query("TABLE t") == Fails{"failed", "Cannot connect"});
  Cluster::get().start();
  CHECK(server.rows("read_records", R"({"table":"t"})") == "[[1]]");

  Wire wire(db.command());
  wire.ask(initialize("2025-11-25"));
  wire.send(request(1, "tools/call", call_params("query", "SELECT pg_sleep(1000)")));
  db.await(kSleeping, "1");
  db.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
  CHECK(text_of(wire.receive()) == Mentions{"connection to PostgreSQL was lost"});
  CHECK(text_of(wire.ask(request(2, "tools/call", call_params("query", "TABLE t")))) ==
        Mentions{"[[1]]"});
}

TEST_CASE("a password comes from the URL or .pgpass, and shows nowhere") {
  const PostgresDatabase db;
  db.run("CREATE ROLE guarded LOGIN PASSWORD 'hush@hush'", "super");
  for (const std::string& url :
       {db.url("guarded:hush%40hush"), db.url("guarded") + "?password=hush%40hush"}) {
    Server server(db.command_at(url));
    CHECK(server.rows("query", sql("SELECT current_user")) == R"([["guarded"]])");
  }
  for (const auto& [url, cause] : {std::pair(db.url("guarded:hush"), "authentication failed"),
                                   {db.url("guarded:hush@hush"), "percent-encoded"},
                                   {db.url("guarded:hush/hush"), "percent-encoded"},
                                   {db.url("guarded:hush%zz"), "percent-encoded"},
                                   {db.url("guarded:a@hush?hush=hush"), "percent-encoded"},
                                   {db.url("guarded") + "?password=a&hush=b", "percent-encoded"},
                                   {db.url("guarded:hush") + "?colour=red", "colour"},
                                   {db.url("guarded"), "no password supplied"}}) {
    const Finished finished = run(db.command_at(url));
    CHECK(finished.status != 0);
    CHECK(finished.err == Mentions{cause});
    CHECK(finished.err.find("hush") == std::string::npos);
  }
  const std::string file = db.workspace.write(".pgpass", "*:*:*:guarded:hush@hush\n");
  std::filesystem::permissions(file, std::filesystem::perms::owner_read);
  CHECK(Server(db.command_at(db.url("guarded"))).rows("query", sql("SELECT 1")) == "[[1]]");
}

TEST_CASE("a result arrives however it falls into TLS records") {
  const PostgresDatabase db;
  for (int width = 4000; width < 8000; width += 500) {
    Server server(db.command_at(Cluster::get().tls_url(db.name), {"--max-bytes", "99999"}));
    for (int rows = 4; rows <= 6; ++rows) {
      CHECK(server.query(
                fmt::format("SELECT repeat('x', {}) FROM generate_series(1, {})", width, rows)) ==
            Mentions{fmt::format(R"("row_count":{},"truncated":false)", rows)});
    }
  }
}

TEST_CASE("a key's passphrase is never asked for, nor taken from the requests") {
  const PostgresDatabase db;
  const std::string plain = Cluster::get().tls_url(db.name);
  const std::string own = Cluster::get().folder() / "tls";
  REQUIRE(run({{"/usr/bin/openssl", "pkey", "-in", own + ".key", "-aes128", "-passout", "pass:hush",
                "-out", "app.key"},
               db.workspace.folder()})
              .status == 0);
  const std::string url = fmt::format("{}&sslcert={}.crt&sslkey=app.key", plain, own);
  const Finished finished = run(db.command_at(url), "hush");
  CHECK(finished.status != 0);
  CHECK(finished.err == Mentions{"give that as sslpassword"});
  CHECK(Server(db.command_at(url + "&sslpassword=hush")).rows("query", sql("SELECT 1")) == "[[1]]");
}

TEST_CASE("a database is the same one however its URL is spelt") {
  const PostgresDatabase db("CREATE TABLE t (a int)");
  const std::string other = fmt::format("POSTGRES:///?dbname={}&user=app&host={}/.", db.name,
                                        Cluster::get().folder().string());
  for (const std::string& url : {db.url(), other})
    CHECK(Server(db.command_at(url)).call("describe_schema") == Mentions{"t(a"});
  // The index is keyed as the journal is.
  const std::filesystem::directory_iterator files(db.workspace.folder() /
                                                  ".local/state/rowtalk/index");
  CHECK(std::distance(begin(files), end(files)) == 1);
}

}  // namespace
}  // namespace rowtalk::test
