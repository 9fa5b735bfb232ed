#include "served.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("cascades of every kind are previewed and undone") {
  Served shop(kShop);
  CHECK(shop.preview("DELETE FROM people WHERE id = 1")["summary"] ==
        "This deletes 2 of 4 rows in people, 2 of 3 rows in orders by cascade, and updates 2 of 3 "
        "rows in notes by cascade.");
  CHECK(shop.round_trip("DELETE FROM people WHERE id = 1") ==
        R"({"people":{"deleted":2},"orders":{"deleted":2},"notes":{"updated":2}})");
  CHECK(shop.round_trip("UPDATE people SET id = 9 WHERE id = 4") ==
        R"({"people":{"updated":1},"orders":{"updated":1},"notes":{"updated":1}})");
}

TEST_CASE("every kind of statement is counted by what it does in the end") {
  Served shop(std::string(kShop) + "CREATE VIEW staff AS SELECT name, id FROM people");
  const std::string both = R"({"people":{"inserted":1,"updated":1}})";
  CHECK(shop.round_trip("INSERT INTO people(name) VALUES ('Ada'), ('Ed') ON CONFLICT (name) DO "
                        "UPDATE SET boss = 3") == both);
  CHECK(shop.round_trip(
            "MERGE INTO people USING (VALUES ('Cy'), ('Ed')) s(n) ON name = n WHEN MATCHED THEN "
            "UPDATE SET boss = 1 WHEN NOT MATCHED THEN INSERT (name) VALUES (n)") == both);
  CHECK(shop.round_trip(
            "INSERT INTO staff(name) VALUES ('Ed'); UPDATE staff SET name = 'Cyd' WHERE id = 3") ==
        both);
  CHECK(shop.round_trip("WITH gone AS (DELETE FROM orders RETURNING person) INSERT INTO notes "
                        "SELECT person FROM gone") ==
        R"({"orders":{"deleted":3},"notes":{"inserted":3}})");
  CHECK(shop.round_trip("UPDATE people SET name = '' WHERE id = 1; UPDATE people SET name = 'Ada' "
                        "WHERE id = 2; UPDATE people SET name = 'Bo' WHERE id = 1") ==
        R"({"people":{"updated":2}})");
  CHECK(shop.server.execute("UPDATE people SET name = name; INSERT INTO orders VALUES (9); DELETE "
                            "FROM orders WHERE id = 9") == R"({"changed":{}})");
  CHECK(shop.server.execute("UPDATE people p SET boss = 4 WHERE id = 3 RETURNING * -- all") ==
        Mentions{R"("columns":["id","name","boss"],"rows":[[3,"Cy",4]])"});
  CHECK(shop.server.execute("DELETE FROM notes; SELECT 1 / 0") ==
        Fails{"invalid", "Statement 2: "});
}

TEST_CASE("records come back as stored, with or without a key") {
  Served shop(kShop);
  CHECK(
      shop.server.rows("create_records",
                       R"({"table":"people","records":[{"name":"Ed"},{"name":"Flo","boss":1}]})") ==
      R"([[5,"Ed",null],[6,"Flo",1]])");
  CHECK(shop.server.rows("create_records", R"({"table":"notes","records":[{"author":5},{}]})") ==
        "[[5,3],[null,3]]");
  CHECK(shop.server.call("create_records",
                         R"({"table":"people","records":[{"name":"Gus"},{"name":"Ed"}]})") ==
        Fails{"invalid", "Record 2: "});
}

TEST_CASE("cycles and deferred constraints are checked before the preview, and undone") {
  Served pair(R"(
    CREATE TABLE hen(id int PRIMARY KEY, egg int NOT NULL);
    CREATE TABLE egg(id int PRIMARY KEY, hen int NOT NULL REFERENCES hen ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED);
    ALTER TABLE hen ADD FOREIGN KEY (egg) REFERENCES egg ON DELETE CASCADE)");
  CHECK(pair.server.call("execute",
                         R"js({"sql":"INSERT INTO egg VALUES (1, 1)","dry_run":true})js") ==
        Fails{"invalid", "foreign key"});
  const std::string both = "INSERT INTO egg VALUES (1, 1); INSERT INTO hen VALUES (1, 1)";
  CHECK(pair.round_trip(both) == R"({"hen":{"inserted":1},"egg":{"inserted":1}})");
  pair.commit(both);
  CHECK(pair.round_trip("DELETE FROM egg") == R"({"egg":{"deleted":1},"hen":{"deleted":1}})");
}

TEST_CASE("a partition counts under its table, and an heir under its own name") {
  Served tree(R"sql(
    CREATE SCHEMA "Old (1)"; CREATE TABLE "Old (1)".base(id int PRIMARY KEY); CREATE TABLE heir(more text) INHERITS ("Old (1)".base);
    INSERT INTO "Old (1)".base VALUES (1); INSERT INTO heir VALUES (1, 'kept');)sql");
  // The account has no rights on the partitions themselves, as is usual.
  tree.run(R"(
    CREATE TABLE sales(id int, year int, PRIMARY KEY (id, year)) PARTITION BY LIST (year);
    CREATE TABLE sales_1 PARTITION OF sales FOR VALUES IN (1); CREATE TABLE sales_2 PARTITION OF sales FOR VALUES IN (2);
    INSERT INTO sales VALUES (1, 1), (2, 1), (3, 2); GRANT ALL ON sales TO app)",
           "super");
  CHECK(tree.round_trip("UPDATE sales SET year = 3 - year") == R"({"sales":{"updated":3}})");
  CHECK(tree.round_trip("UPDATE sales SET id = id + 10 WHERE year = 1") ==
        R"({"sales":{"updated":2}})");
  CHECK(tree.round_trip(R"sql(DELETE FROM "Old (1)".base)sql") ==
        R"js({"Old (1).base":{"deleted":1},"heir":{"deleted":1}})js");
}

TEST_CASE("values of every type come back exactly, in another time zone too") {
  Served odd(R"sql(
    CREATE TYPE pair AS (a int, b text); CREATE TYPE mood AS ENUM ('a b'); CREATE DOMAIN small AS int NOT NULL;
    CREATE TABLE odd(
      id int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (id * 2) STORED, gone int,
      j json DEFAULT '{"b": 1,  "b":2}', jb jsonb DEFAULT 'null', p point DEFAULT '(0.1,1e-300)', x xml DEFAULT 'a<b/>',
      n numeric DEFAULT 1.500, nan numeric DEFAULT 'NaN', f float8 DEFAULT '-0', tiny float8 DEFAULT '5e-324', inf float4 DEFAULT '-Infinity',
      big int8 DEFAULT -9223372036854775807, bin bytea DEFAULT '\x00ff5c', c char(4) DEFAULT 'a', ip inet DEFAULT '10.0.0.1',
      t timestamptz DEFAULT '1883-01-01 12:00:00.000001', i interval DEFAULT '-1 mon 25:00', m money DEFAULT 1.25, bits varbit DEFAULT '010',
      a text[] DEFAULT '[0:2]={"a\"b",NULL,"NULL"}', box box[] DEFAULT '{(1,1),(0,0);(2,2),(0,0)}', r pair DEFAULT '(,)', e mood DEFAULT 'a b', d small DEFAULT 1,
      span tstzrange DEFAULT '[2020-01-01,)', v tsvector DEFAULT 'a:1 ''b c''', "we""ird, </r>" text DEFAULT E'</r>&amp;\r\x01\\"é', nothing text DEFAULT '', long text);
    ALTER TABLE odd DROP gone;
    INSERT INTO odd(long) SELECT string_agg(md5(n::text), '') FROM generate_series(1, 20000) n;
    INSERT INTO odd OVERRIDING SYSTEM VALUE VALUES (1), (1))sql");
  CHECK(odd.round_trip("DELETE FROM odd") == R"({"odd":{"deleted":3}})");
  CHECK(odd.round_trip("UPDATE odd SET f = 0, n = 1.5, j = '{\"b\":2}'") ==
        R"({"odd":{"updated":3}})");
  CHECK(odd.round_trip("UPDATE odd SET id = DEFAULT") == R"({"odd":{"updated":3}})");
  CHECK(odd.round_trip(
            "DELETE FROM odd WHERE ctid = (SELECT max(ctid) FROM odd WHERE long IS NULL)") ==
        R"({"odd":{"deleted":1}})");

  const std::string original = odd.dump();
  const int64_t change = odd.commit("UPDATE odd SET t = now(), long = left(long, -1)");
  odd.run("VACUUM FULL odd");
  Command elsewhere = odd.command({"--yes"});
  elsewhere.environment.emplace_back("PGTZ=Asia/Kathmandu");
  CHECK(Server(elsewhere).undo(change) == Mentions{R"("updated":3)"});
  CHECK(odd.dump() == original);
}

TEST_CASE("an undo refuses to harm later work, and goes through once that is gone") {
  Served shop(kShop);
  const auto refuses = [&](const std::string& change, const std::string& later,
                           const std::string& reversal, const std::string& why) {
    INFO(change);
    const std::string original = shop.dump();
    const int64_t number = shop.commit(change);
    shop.run(later);
    const std::string with_later = shop.dump();
    CHECK(shop.server.undo(number) == Fails{"conflict", why});
    CHECK(shop.dump() == with_later);
    shop.run(reversal);
    CHECK(shop.server.undo(number) == Mentions{"changed"});
    CHECK(shop.dump() == original);
  };
  const std::string ed = "INSERT INTO people VALUES (9, 'Ed')";
  refuses(ed, "UPDATE people SET name = 'Edd' WHERE id = 9",
          "UPDATE people SET name = 'Ed' WHERE id = 9",
          "the row id=9 of people has since been changed");
  refuses(ed, "DELETE FROM people WHERE id = 9", ed, "has since been deleted");
  refuses(ed, "INSERT INTO orders VALUES (9, 9)", "DELETE FROM orders WHERE id = 9",
          "without its parent");
  refuses(ed, "INSERT INTO notes VALUES (9, 9)", "DELETE FROM notes WHERE author = 9",
          "without its parent");
  refuses(ed, "ALTER TABLE people ADD age int", "ALTER TABLE people DROP age", "redefined");
  refuses("UPDATE people SET id = 9 WHERE id = 4", "INSERT INTO orders VALUES (9, 9)",
          "DELETE FROM orders WHERE id = 9", "without its parent");
  refuses("DELETE FROM people WHERE id = 4", "INSERT INTO people VALUES (9, 'Di')",
          "DELETE FROM people WHERE id = 9", "people_name_key");
}

TEST_CASE("new ids and the clock do not void an approval, and another's edit does") {
  const PostgresDatabase database(
      "CREATE TABLE t(id serial PRIMARY KEY, v int, at timestamptz DEFAULT now()); INSERT INTO "
      "t(v) VALUES (0)");
  int questions = 0;
  const auto approve = [&](const std::string& /*preview*/) {
    if (++questions == 2) database.run("UPDATE t SET v = 5 WHERE id = 1");
    return true;
  };
  Server server(database.command({"--confirm-above", "0"}), {.approve = approve});
  CHECK(server.execute("INSERT INTO t(v) VALUES (1)") == Mentions{R"("change":1)"});
  CHECK(questions == 1);
  CHECK(server.execute("UPDATE t SET v = v + 1, at = now() WHERE id = 1") ==
        Mentions{R"("change":2)"});
  CHECK(questions == 3);
  CHECK(database.rows("SELECT id, v FROM t ORDER BY id") == "1|6;3|1");
}

TEST_CASE("an insert does not wait for an undo that would read a table once for each row") {
  const PostgresDatabase database(R"(
    CREATE TABLE parent(id int PRIMARY KEY); INSERT INTO parent VALUES (0);
    CREATE TABLE child(parent int REFERENCES parent, pad char(500)) WITH (fillfactor = 10);
    INSERT INTO child SELECT 0, '' FROM generate_series(1, 2000))");
  Server server(database.command({"--yes"}));
  const auto preview = [&](int rows) {
    const auto insert = fmt::format("INSERT INTO parent SELECT generate_series(1, {})", rows);
    return server.call("execute", dump({{"sql", insert}, {"dry_run", true}}));
  };
  CHECK(preview(40) == Mentions{R"("undoable":true)"});
  CHECK(preview(2500) == Mentions{"no index for its foreign key child_parent_fkey"});
  database.run("CREATE INDEX ON child(parent)");
  CHECK(preview(2500) == Mentions{R"("undoable":true)"});
}

TEST_CASE("a small change and its undo read no large table") {
  const PostgresDatabase database(R"(
    CREATE TABLE big(id int PRIMARY KEY, v int) WITH (fillfactor = 10);
    INSERT INTO big SELECT generate_series(1, 30000), 0;
    CREATE TABLE child(big int REFERENCES big ON DELETE CASCADE ON UPDATE CASCADE)
      WITH (fillfactor = 10);
    CREATE INDEX ON child(big);
    CREATE TABLE twice(id int PRIMARY KEY, a int REFERENCES big ON DELETE SET NULL ON UPDATE CASCADE, b int REFERENCES big ON DELETE SET NULL ON UPDATE CASCADE);
    CREATE INDEX ON twice(a); CREATE INDEX ON twice(b);
    INSERT INTO child SELECT n / 100 + 1 FROM generate_series(1, 20000) n; INSERT INTO twice SELECT id, id, id FROM big;
    CREATE TABLE plain AS TABLE big; CREATE VIEW window_ AS TABLE big; ANALYZE big, child, twice, plain)");
  // The low fillfactor makes the tables large enough for PostgreSQL to prefer their indexes.
  const auto rows_read = [&] {
    database.await("SELECT count(*) FROM pg_stat_activity WHERE usename = 'app'", "0");
    return std::stoll(database.rows(
        "SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) FROM pg_stat_user_tables", "super"));
  };
  const char* merge =
      "MERGE INTO big USING (VALUES (10), (40000)) s(n) ON id = n WHEN MATCHED THEN DELETE WHEN "
      "NOT MATCHED THEN INSERT VALUES (n)";
  for (const char* write :
       {"DELETE FROM big WHERE id = 7", "UPDATE big SET id = 0 WHERE id = 8",
        "UPDATE big SET v = 1 WHERE id BETWEEN 1 AND 50", "INSERT INTO plain VALUES (1, 0)",
        "UPDATE window_ SET v = 2 WHERE id = 9; INSERT INTO window_ VALUES (-1)", merge}) {
    INFO(std::string(write));
    const int64_t before = rows_read();
    {
      Server server(database.command({"--yes"}));
      CHECK(server.undo(server.json("execute", sql(write))["change"]) == Mentions{"changed"});
    }
    CHECK(rows_read() - before < 10'000);
  }
}

}  // namespace
}  // namespace rowtalk::test
