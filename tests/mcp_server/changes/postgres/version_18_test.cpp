#include "served.hpp"

namespace rowtalk::test {
namespace {

TEST_SUITE("PostgreSQL 18" * doctest::skip()) {
  TEST_CASE("changes are undone through virtual columns, temporal keys and RETURNING OLD") {
    Served db(R"(
      CREATE TABLE pay(id int PRIMARY KEY, gross int, twice int GENERATED ALWAYS AS (gross * 2));
      CREATE VIEW gross AS SELECT id, gross FROM pay;
      CREATE TABLE rates(id int4range, during daterange, price int,
                         PRIMARY KEY (id, during WITHOUT OVERLAPS));
      CREATE TABLE stays(id int4range, during daterange,
                         FOREIGN KEY (id, PERIOD during) REFERENCES rates);
      CREATE TABLE notes(pay int REFERENCES pay ON DELETE CASCADE ON UPDATE CASCADE NOT ENFORCED);
      INSERT INTO pay VALUES (1, 10), (2, 20);
      INSERT INTO notes VALUES (1), (9);
      INSERT INTO rates VALUES ('[1,2)', '[2020-01-01,2021-01-01)', 5), ('[1,2)', '[2021-01-01,)', 6);
      INSERT INTO stays VALUES ('[1,2)', '[2020-06-01,2021-06-01)');)");
    CHECK(db.round_trip("UPDATE pay SET gross = 1 RETURNING old.twice, new.twice") ==
          R"({"pay":{"updated":2}})");
    CHECK(db.round_trip("DELETE FROM pay") == R"({"pay":{"deleted":2}})");
    CHECK(db.round_trip(
              "UPDATE pay SET id = 3 WHERE id = 1; UPDATE notes SET pay = 3 WHERE pay = 1") ==
          R"({"pay":{"updated":1},"notes":{"updated":1}})");
    CHECK(db.round_trip("MERGE INTO gross USING notes ON id = pay WHEN MATCHED THEN DELETE") ==
          R"({"pay":{"deleted":1}})");
    CHECK(db.round_trip("UPDATE rates SET price = 0") == R"({"rates":{"updated":2}})");
    CHECK(db.round_trip("DELETE FROM stays; DELETE FROM rates") ==
          R"({"rates":{"deleted":2},"stays":{"deleted":1}})");
  }

  TEST_CASE("the schema promises nothing that is not enforced") {
    Served db(R"(
      CREATE TABLE t(id int PRIMARY KEY, up int REFERENCES t ON DELETE CASCADE NOT ENFORCED,
                     a int CHECK (a > 0) NOT ENFORCED, b int NOT NULL CHECK (b > 0));
      INSERT INTO t VALUES (1, 9, NULL, 1);
      ALTER TABLE t ADD NOT NULL a NOT VALID;)");
    CHECK(db.server.call("describe_schema") ==
          Mentions{"up integer -> t(id), a integer, b integer NOT NULL, CHECK(b > 0))"});
  }

  TEST_CASE("a view in newer syntax is read and checked, and such SQL is explained") {
    Served db(R"(
      CREATE VIEW fine AS SELECT a FROM JSON_TABLE('[7]', '$[*]' COLUMNS (a int PATH '$'));
      CREATE VIEW sly AS SELECT JSON_OBJECT('a': set_config('a.b', 'c', false));)");
    CHECK(db.server.rows("read_records", R"({"table":"fine"})") == "[[7]]");
    CHECK(db.server.query("TABLE sly") == Fails{"denied", "set_config"});
    CHECK(db.server.query("SELECT JSON_OBJECT('a': 1)") ==
          Fails{"invalid", "only the syntax that PostgreSQL 15 has"});
  }

  TEST_CASE("a virtual column is hidden with the one that it is made from") {
    const PostgresDatabase db(R"(
      CREATE TABLE pay(id int PRIMARY KEY, gross int, twice int GENERATED ALWAYS AS (gross * 2));
      CREATE VIEW doubled AS SELECT twice FROM pay;
      CREATE VIEW packed AS SELECT JSON_OBJECT('row': pay) FROM pay;
      INSERT INTO pay VALUES (1, 10);)");
    const std::string config = db.workspace.write(
        "roles.toml", "[roles.clerk.main]\nread = ['*']\nhide = { pay = ['gross'] }\n");
    Server server(db.command({"--config", config, "--role", "clerk"}));
    CHECK(server.rows("read_records", R"({"table":"pay"})") == "[[1]]");
    for (const char* view : {"doubled", "packed"}) {
      CHECK(server.call("read_records", dump({{"table", view}})) == Fails{"denied", view});
    }
  }
}

}  // namespace
}  // namespace rowtalk::test
