#include "base/json.hpp"
#include "duckdb_support/owner.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("the schema shows schemas, keys, comments, indexes and views that cannot be used") {
  const DuckdbFile file(R"(
    CREATE SCHEMA sales; CREATE SCHEMA shop.shop;
    CREATE TABLE sales.people(id INT PRIMARY KEY, "desc" TEXT DEFAULT 'x' CHECK ("desc" <> ''));
    CREATE TABLE sales."Order Lines"(who INT REFERENCES sales.people(id), n DECIMAL(5, 2), twice AS (n * 2));
    CREATE UNIQUE INDEX by_n ON sales."Order Lines"(n, who);
    COMMENT ON TABLE sales.people IS 'Buyers'; COMMENT ON COLUMN sales.people.id IS 'From the CRM';
    CREATE TABLE shop.shop.same AS SELECT 1 a; CREATE TABLE "sales.people" AS SELECT 2 b;
    CREATE TABLE gone(a INT); CREATE VIEW broken AS FROM gone; DROP TABLE gone;
    CREATE VIEW files AS FROM glob('./*'))");
  Server server(file.command());
  const std::string schema = server.call("describe_schema");
  for (const char* part :
       {"DuckDB 1.", R"(sales.people(id INTEGER PK, "desc" VARCHAR DEFAULT 'x', CHECK)",
        "comment: 'Buyers'", "id: comment: 'From the CRM'",
        R"(sales."Order Lines"(who INTEGER -> sales.people(id), n DECIMAL(5,2), twice )",
        " GENERATED)", "by_n(n, who)", "shop.shop.same(a", R"("sales.people"(b)",
        "view broken: cannot be used (Table with name gone does not exist.)",
        "view files: cannot be used (it needs a file"}) {
    CHECK(schema == Mentions{part});
  }
  const auto read = [&](const std::string& table) {
    return server.call("read_records", dump({{"table", table}}));
  };
  CHECK(read("SALES.order lines") == Mentions{R"(["who","n","twice"])"});
  CHECK(read(R"(sales."Order Lines")") == Mentions{R"(["who","n","twice"])"});
  CHECK(read("sales.people") == Mentions{R"(["id","desc"])"});
  CHECK(read(R"("sales.people")") == Mentions{"[[2]]"});
  CHECK(read("shop.same") == Mentions{"[[1]]"});
  CHECK(read("shop.shop.same") == Mentions{"[[1]]"});
  CHECK(server.query("FROM people") == Fails{"invalid", "sales.people"});
  CHECK(server.query("SELECT idd FROM sales.people") == Fails{"invalid", R"(Did you mean "id"?)"});
  file.run("COMMENT ON TABLE sales.people IS 'Clients'; CREATE TABLE gone(z INT)");
  CHECK(server.call("describe_schema") == Mentions{"comment: 'Clients'"});
  CHECK(read("broken") == Mentions{R"(["z"])"});
}

TEST_CASE("a large table is sampled from end to end") {
  const DuckdbFile file(
      "CREATE TABLE t AS SELECT i AS size FROM range(300000) r(i);"
      "CREATE TABLE u AS SELECT -i AS rowid FROM range(20000) r(i)");
  const std::string schema = Server(file.command()).call("describe_schema");
  CHECK(schema == Mentions{"300000 rows, values from a sample\n  size: 0 to 299999"});
  CHECK(schema == Mentions{"20000 rows, values from a sample\n  rowid: -"});
}

TEST_CASE("a view is withheld however it comes by a hidden column") {
  const DuckdbFile file(R"(
    CREATE TABLE staff(name TEXT, pay INT, bonus AS (pay // 10), half AS (bonus // 2));
    INSERT INTO staff VALUES ('Ann', 7001);
    CREATE MACRO top() AS (SELECT max(pay) FROM staff);
    CREATE VIEW by_macro AS SELECT top() x; CREATE VIEW by_row AS SELECT s FROM staff s;
    CREATE VIEW by_pattern AS SELECT COLUMNS('^p') FROM staff; CREATE VIEW by_place AS SELECT #2 FROM staff;
    CREATE VIEW by_generated AS SELECT half FROM staff;
    CREATE VIEW by_cte AS WITH c AS (SELECT pay FROM staff) SELECT a.pay FROM c a, c b;
    CREATE VIEW by_storage AS SELECT stats FROM pragma_storage_info('staff');
    CREATE VIEW by_summary AS FROM (SUMMARIZE staff); CREATE VIEW by_description AS FROM (DESCRIBE staff);
    CREATE VIEW names AS SELECT name, upper(name) AS code FROM staff;
    CREATE MACRO codes() AS TABLE SELECT code FROM names; CREATE VIEW by_view AS FROM codes();
    CREATE VIEW size AS SELECT count(*) n FROM staff)");
  const std::string config = file.workspace().write("c.toml", R"(
    [roles.clerk.main]
    read = ["*"]
    hide = { staff = ["pay"], names = ["code"] })");
  Server clerk(file.command({"--config", config, "--role", "clerk"}));
  const auto read = [&](const std::string& table) {
    return clerk.call("read_records", dump({{"table", table}}));
  };
  for (const std::string how : {"macro", "row", "pattern", "place", "generated", "cte", "storage",
                                "summary", "description", "view"}) {
    CAPTURE(how);
    CHECK(read("by_" + how) == Fails{"denied", "hidden"});
  }
  CHECK(read("staff") == Mentions{R"(["name"],"rows":[["Ann"]])"});
  CHECK(read("names") == Mentions{R"(["name"],"rows":[["Ann"]])"});
  CHECK(read("size") == Mentions{"[[1]]"});
  file.run("CREATE OR REPLACE VIEW size AS SELECT sum(pay) n FROM staff");
  CHECK(read("size") == Fails{"denied", "hidden"});
}

}  // namespace
}  // namespace rowtalk::test
