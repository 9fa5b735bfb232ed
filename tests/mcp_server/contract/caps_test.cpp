#include "subject.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("truncated is true only when the cap left rows out") {
  const Subject subject(each_engine(),
                        "CREATE TABLE t(x INTEGER); INSERT INTO t VALUES (1), (2), (3)");
  Server server(subject.command({"--max-rows", "3"}));
  const std::string all = R"({"table":"t"})";
  CHECK(server.json("read_records", all)["truncated"] == false);
  CHECK(server.json("query", sql("SELECT * FROM t"))["truncated"] == false);
  subject.run("INSERT INTO t VALUES (4)");
  CHECK(server.call("read_records", all) ==
        Mentions{R"("row_count":3,"truncated":true,"note":"More rows: repeat with offset 3.")"});
  CHECK(server.json("query", sql("SELECT * FROM t"))["truncated"] == true);
  CHECK(server.json("read_records", R"({"table":"t","limit":3})")["truncated"] == false);
  CHECK(server.rows("read_records", R"({"table":"t","offset":3})") == "[[4]]");
}

TEST_CASE("either cap stops the query: a trillion rows come back at once") {
  const Subject subject(each_engine(),
                        "CREATE TABLE t AS " + numbers_to(10'000) + "SELECT i FROM n");
  const std::string many = sql("SELECT a.i FROM t a, t b, t c");
  const Json by_rows = Server(subject.command()).json("query", many);
  CHECK(by_rows["row_count"] == 200);
  CHECK(by_rows["truncated"] == true);
  CHECK(Server(subject.command({"--max-rows", "100000", "--max-bytes", "300"}))
            .json("query", many)["truncated"] == true);
}

TEST_CASE("pages within the byte cap add up to every row") {
  const Subject subject(
      each_engine(),
      fmt::format("CREATE TABLE t AS {} SELECT i, substr('{}', 1, i * 7 % 400) AS v FROM n",
                  numbers_to(120), std::string(400, '"')));
  for (const size_t cap : {200, 333, 1000}) {
    Server server(subject.command({"--max-bytes", std::to_string(cap)}));
    int seen = 0;
    for (bool more = true; more;) {
      const std::string text =
          server.call("read_records", dump({{"table", "t"}, {"offset", seen}}));
      REQUIRE(text.size() <= cap);
      const Json page = parse_json(text);
      REQUIRE(page["row_count"] > 0);
      for (const Json& row : page["rows"]) REQUIRE(row[0] == ++seen);
      more = page["truncated"];
    }
    CHECK(seen == 120);
  }
}

TEST_CASE("a value is cut only when its row alone would not fit") {
  const Subject subject(each_engine(), "");
  Server server(subject.command({"--max-bytes", "1000"}));
  const std::string fits(800, 'x');
  CHECK(server.query("SELECT '" + fits + "' AS v") == Mentions{fits});
  const Json row =
      server.json("query", sql("SELECT 1 AS a, replace('" + fits + "', 'x', 'é') AS b"))["rows"][0];
  CHECK(row[0] == 1);
  CHECK(row[1]["bytes"] == 1600);
  CHECK(text_member(row[1], "cut").starts_with("éé"));
}

TEST_CASE("SQL of too many tokens is refused before any parser sees it") {
  const Subject subject(each_engine(), "");
  Server server(subject.command());
  const std::string commas(subject.brand == Brand::sqlite ? 8'000'000 : 1'000'000, ',');
  for (const char* tool : {"query", "check_sql"}) {
    CHECK(server.call(tool, sql("SELECT " + commas)) == Fails{"invalid", "values and signs"});
  }
  CHECK(server.rows("query", sql("SELECT length('" + commas + "') AS n")) ==
        fmt::format("[[{}]]", commas.size()));
}

TEST_CASE("a query stops at the timeout, and the next call works") {
  const Subject subject(each_engine(), "CREATE TABLE t(x INTEGER)");
  Server server(subject.command({"--timeout", "2"}));
  CHECK(server.query("WITH c AS (" + kEndless + ") SELECT * FROM c LEFT JOIN t ON true") ==
        Fails{"timeout"});
  subject.run("DROP TABLE t");
  CHECK(server.rows("query", sql("SELECT 1")) == "[[1]]");
}

TEST_CASE("a query stops when it is cancelled, and gets no reply") {
  const Subject subject(each_engine(), "");
  Wire wire(subject.command({"--timeout", "1000"}));
  wire.ask(initialize("2025-11-25"));
  Json endless = call_params("query", kEndless);
  endless["_meta"]["progressToken"] = "p";
  CHECK(wire.ask(request(1, "tools/call", endless))["method"] == "notifications/progress");
  wire.send(cancel(1));
  Json reply = wire.ask(request(2, "tools/call", call_params("query", "SELECT 7")));
  while (!reply.contains("id")) reply = wire.receive();
  CHECK(reply["id"] == 2);
  CHECK(text_of(reply) == Mentions{"[[7]]"});
  CHECK(wire.child.finish().out.empty());
}

}  // namespace
}  // namespace rowtalk::test
