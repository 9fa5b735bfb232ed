#include "shop.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("mixed storage is described with the share of each form") {
  const Workspace workspace("CREATE TABLE t(happened, seen_at, due, price);" + numbers_to(1000) +
                            R"(
    INSERT INTO t SELECT iif(i = 1, '2023-05-01', 1700000000000 + i), iif(i % 4, 1, 1000) * 1700000000,
      iif(i % 10, '2023-05-01', '31/01/2023'), iif(i % 5, i, 'N/A') FROM n)");
  const std::string page = Server(workspace).call("describe_schema");
  for (const char* expected :
       {"happened: mixed storage: 99.9% Unix milliseconds, 0.1% YYYY-MM-DD text\n",
        "seen_at: mixed storage: 75% Unix seconds, 25% Unix milliseconds",
        "due: mixed storage: 90% YYYY-MM-DD text, 10% DD/MM/YYYY text",
        "price: mixed storage: 80% numbers, 20% text; 'N/A', …\n"}) {
    CHECK(page == Mentions{expected});
  }
}

TEST_CASE("numeric timestamps are labelled with each plausible epoch") {
  const Workspace workspace(R"(
    CREATE TABLE t(visit_time REAL, a_at, b_at, c_at, d_at, e_at, f_at TEXT, population, elapsed_time);
    INSERT INTO t SELECT 780000000 + column1, 1700000000000000 + column1, 1700000000000000000 + column1,
      13340000000000000 + column1, 2460000.5 + column1, column1 * 1700000000 % 3400000000, 1700000000 + column1,
      1400000000 + column1, 1400000000 + column1 FROM (VALUES (1), (2), (3)))");
  const std::string page = Server(workspace).call("describe_schema");
  for (const char* expected :
       {"visit_time: seconds since 2001-01-01 (in 2025) or Unix seconds (in 1994), 78",
        "a_at: Unix microseconds, 17", "b_at: Unix nanoseconds, 17",
        "c_at: microseconds since 1601-01-01, 13", "d_at: Julian days, 24",
        "e_at: Unix seconds, 0 to", "f_at: Unix seconds as text\n", "population: 14",
        "elapsed_time: 14"}) {
    CHECK(page == Mentions{expected});
  }
}

constexpr const char* kEvents = R"(
  CREATE TABLE events(id INTEGER PRIMARY KEY, at DATETIME, note TEXT, text_at TEXT);
  INSERT INTO events VALUES (1, 1600000000, '', '1600000000'), (2, 1700000000, '', '1700000000');
  CREATE TABLE logs(id INTEGER PRIMARY KEY, at DATETIME);
  INSERT INTO logs VALUES (1, '2020-01-01'), (2, '2024-01-01');)";

TEST_CASE("each form of comparing an epoch column with date text stops a write") {
  const Workspace workspace(kEvents);
  Server server(workspace, {"--yes"});
  for (const std::string condition :
       {"at <= '2023-01-01 10:00'", "'2023-01-01' > e.at", "(at) < '2023-01-01'",
        "at NOT BETWEEN '2023-01-01' AND '2024-01-01'", "at < date('now', '-1 year')",
        "datetime('now') > at", "at < CURRENT_TIMESTAMP", "at != '2023-01-01'",
        "at NOT IN ('2023-01-01', '2023-01-02')", "at NOT LIKE '2023-%'", "text_at < '2023-01-01'",
        "id IN (SELECT id FROM logs) AND at < '2023-01-01'"}) {
    CAPTURE(condition);
    CHECK(server.execute("DELETE FROM events AS e WHERE " + condition) ==
          Fails{"invalid", "stores Unix seconds"});
  }
  CHECK(
      server.execute(
          "DELETE FROM logs WHERE at < '2021-01-01'; DELETE FROM events WHERE at < '2021-01-01'") ==
      Fails{"invalid", "events.at"});
  CHECK(server.call("check_sql", sql("DELETE FROM events WHERE at < '2021-01-01'")) ==
        Fails{"invalid", "stores Unix seconds"});
  CHECK(server.rows("query", sql("SELECT count(*) FROM events, logs")) == "[[4]]");
}

TEST_CASE("valid date comparisons are not stopped") {
  const Workspace workspace(kEvents);
  Server server(workspace, {"--yes"});
  for (const char* statement :
       {"UPDATE events SET note = 'a' WHERE date(at, 'unixepoch') < '2023-01-01'",
        "UPDATE events SET note = 'b' WHERE at < unixepoch('2023-01-01')",
        "UPDATE events SET note = 'c' WHERE at < strftime('%s', '2023-01-01')",
        "UPDATE events SET note = 'd' WHERE id IN (SELECT id FROM logs WHERE at < '2023-01-01')",
        "UPDATE events SET note = 'prefix' WHERE at LIKE '1600%'",
        "UPDATE events SET at = '2023-01-01' WHERE id = 1",
        "UPDATE events SET note = 'e' WHERE at = '2023-01-01'",
        "UPDATE events SET note = 'f' WHERE typeof(at) = 'text' AND at < '2024-01-01'"}) {
    CAPTURE(std::string(statement));
    CHECK(server.execute(statement) == Mentions{R"("updated":1)"});
  }
  CHECK(server.query("SELECT id FROM logs WHERE at < '2023-01-01'") != Mentions{"hint"});
}

TEST_CASE("a write is stopped by numbers that follow many text dates") {
  const Workspace workspace("CREATE TABLE t(at DATETIME);" + numbers_to(1000) +
                            "INSERT INTO t SELECT iif(i < 900, '2020-01-01', 1700000000) FROM n");
  CHECK(Server(workspace, {"--yes"}).execute("DELETE FROM t WHERE at < '2021-01-01'") ==
        Fails{"invalid", "both date text and Unix seconds"});
}

}  // namespace
}  // namespace rowtalk::test
