#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

struct Shop {
  Workspace workspace{R"(
    CREATE TABLE people(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE ON CONFLICT REPLACE, age);
    CREATE TABLE orders(id INTEGER PRIMARY KEY, person REFERENCES people ON DELETE CASCADE, note);
    CREATE INDEX by_person ON orders(person);
    CREATE TABLE log(note);
    CREATE TRIGGER gone AFTER DELETE ON orders BEGIN INSERT INTO log VALUES (old.id); END;
    CREATE VIEW adults AS SELECT name FROM people;
    CREATE VIRTUAL TABLE docs USING fts5(body); CREATE VIRTUAL TABLE map USING rtree(id, a, b);
    CREATE TABLE other(x);
    INSERT INTO people VALUES (1, 'Ann', 30), (2, 'Bo', 40), (3, 'Cy', 50);
    INSERT INTO orders VALUES (10, 1, 'a'), (11, 2, 'b'), (12, 99, 'orphan');
    INSERT INTO docs VALUES ('red fox'), ('blue jay'); INSERT INTO map VALUES (1, 0, 1); ANALYZE;
    PRAGMA writable_schema = ON;
    CREATE TABLE IF NOT EXISTS sqlite_stat4(tbl,idx,neq,nlt,ndlt,sample);)"};
  std::string original = workspace.dump();
  std::vector<std::string> admin = {"--role", "admin", "--yes"};
  Server server{workspace, admin};
};

void check_undo_and_redo(const Workspace& workspace, const std::string& change) {
  const std::string original = workspace.dump();
  Server server(workspace, {"--role", "admin", "--yes"});
  server.json("execute", sql(change));
  const std::string changed = workspace.dump();
  CHECK(server.undo(1) == Mentions{R"("change":2)"});
  CHECK((workspace.dump() == original));
  CHECK(server.undo(2) == Mentions{R"("change":3)"});
  CHECK((workspace.dump() == changed));
}

TEST_CASE("each kind of change is undone exactly, by another process, and redone") {
  for (const char* change :
       {"DELETE FROM people WHERE id < 3",
        "DELETE FROM orders",
        "INSERT INTO people(name) VALUES ('Ann')",
        "UPDATE orders SET note = 'x'",
        "UPDATE docs SET body = 'green'",
        "UPDATE map SET b = 5",
        "DELETE FROM sqlite_sequence",
        "INSERT INTO docs(docs, rank) VALUES ('automerge', 8)",
        "DROP TABLE orders",
        "DROP TABLE orders; DROP TABLE people",
        "DROP TABLE docs",
        "DROP TABLE map",
        "ALTER TABLE docs RENAME TO texts",
        "ALTER TABLE people DROP COLUMN age",
        "ALTER TABLE people ADD COLUMN city DEFAULT 'Oslo'",
        "ALTER TABLE people RENAME TO folk; UPDATE orders SET note = 1",
        "ALTER TABLE people RENAME name TO n",
        "DROP INDEX by_person; DROP TRIGGER gone; DROP VIEW adults",
        "DELETE FROM log; DELETE FROM orders; ANALYZE",
        "DROP TABLE log; CREATE TABLE log(note); INSERT INTO log VALUES (1)",
        "CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO t VALUES (5)",
        "CREATE VIRTUAL TABLE f USING fts4(x); INSERT INTO f VALUES ('y')"}) {
    CAPTURE(change);
    Shop shop;
    REQUIRE(shop.server.execute(change) == Mentions{R"("change":1)"});
    const std::string changed = shop.workspace.dump();
    CHECK(changed != shop.original);
    CHECK(Server(shop.workspace, shop.admin).undo(1) == Mentions{R"("change":2)"});
    CHECK(shop.workspace.dump() == shop.original);
    CHECK(shop.server.rows("query", sql("SELECT * FROM docs('fox')")) == R"([["red fox"]])");
    CHECK(shop.server.undo(2) == Mentions{R"("change":3)"});
    CHECK(shop.workspace.dump() == changed);
    CHECK(shop.workspace.rows("PRAGMA integrity_check") == "ok");
  }
}

TEST_CASE("undo never overwrites later work") {
  struct Case {
    const char* change;
    const char* later;
    const char* conflict;
  };
  for (const Case& each : std::vector<Case>{
           {"UPDATE people SET age = 31 WHERE id = 1", "UPDATE people SET name = 'Al' WHERE id = 1",
            "the row id=1 of people has since been changed"},
           {"UPDATE people SET age = 0 WHERE id = 3", "DELETE FROM people WHERE id = 3", "deleted"},
           {"DELETE FROM people WHERE id = 3", "INSERT INTO people VALUES (3, 'Di', 1)", "id=3"},
           {"DELETE FROM people WHERE id = 3", "INSERT INTO people VALUES (4, 'Cy', 1)",
            "people.name"},
           {"INSERT INTO people VALUES (4, 'Di', 1)", "INSERT INTO orders VALUES (13, '4', 0)",
            "rows in orders"},
           {"DELETE FROM orders WHERE id = 11", "DELETE FROM people WHERE id = 2", "not in people"},
           {"DELETE FROM people WHERE id = 3", "ALTER TABLE people ADD x", "redefined"},
           {"DELETE FROM docs WHERE rowid = 1", "INSERT INTO docs VALUES ('x')", "the index docs"},
           {"DROP TABLE other", "CREATE TABLE other(y)", "another table named other"},
           {"DROP TABLE orders", "DELETE FROM people WHERE id = 1", "not in people"},
           {"CREATE TABLE t(x)", "INSERT INTO t VALUES (1)", "rows have since been added to t"},
           {"CREATE TABLE t(x)", "CREATE INDEX i ON t(x)", "the index i"},
           {"CREATE TABLE t(x)", "CREATE VIEW v AS SELECT x FROM t", "the view v"},
           {"CREATE UNIQUE INDEX u ON people(age)", "CREATE TABLE k(x REFERENCES people(age))",
            "would no longer work"},
           {"ALTER TABLE other RENAME TO o",
            "CREATE TRIGGER t AFTER INSERT ON log BEGIN DELETE FROM o; END",
            "the table log would no longer work"},
           {"ALTER TABLE other ADD b", "CREATE VIRTUAL TABLE f USING fts5(b, content=other)",
            "the table f"},
           {"DELETE FROM people WHERE id = 3",
            "CREATE VIRTUAL TABLE f USING fts5(name, content=people)", "full-text"},
           {"ALTER TABLE people ADD x", "UPDATE people SET x = 1 WHERE id = 2", "id=2"}}) {
    CAPTURE(each.change);
    Shop shop;
    shop.server.execute(each.change);
    shop.workspace.run(each.later);
    const std::string later = shop.workspace.dump();
    const std::string refusal = shop.server.undo(1);
    CHECK(refusal == Fails{"conflict", each.conflict});
    CHECK(refusal == Mentions{"/journals/test-"});
    CHECK(shop.workspace.dump() == later);
  }
}

TEST_CASE_FIXTURE(Shop, "later work elsewhere blocks no undo") {
  server.execute("INSERT INTO people(name) VALUES ('Di')");
  server.execute("DROP TABLE orders");
  server.execute("ALTER TABLE log ADD x");
  workspace.run(
      "INSERT INTO people(name) VALUES ('Ed'); CREATE TABLE later(x); INSERT INTO other "
      "VALUES (1); VACUUM");
  for (const int change : {3, 2, 1}) CHECK(server.undo(change) == Mentions{R"("change":)"});
  CHECK(workspace.rows("SELECT id FROM orders") == "10;11;12");
  CHECK(workspace.rows(
            "SELECT group_concat(name), (SELECT seq FROM sqlite_sequence), x FROM people, other") ==
        "Ann,Bo,Cy,Ed|5|1");
  CHECK(workspace.rows("PRAGMA integrity_check") == "ok");
}

TEST_CASE("a dropped full-text index comes back only while it matches its table") {
  for (const std::string module : {"fts4", "fts5"}) {
    const Workspace workspace(
        "CREATE TABLE n(b); INSERT INTO n VALUES ('x'); CREATE VIRTUAL TABLE f USING " + module +
        "(b, content='n'); INSERT INTO f(f) VALUES ('rebuild')");
    const std::string original = workspace.dump();
    Server server(workspace, {"--role", "admin", "--yes"});
    server.execute("DROP TABLE f");
    workspace.run("INSERT INTO n VALUES ('y')");
    CHECK(server.undo(1) == Fails{"conflict", "the index f"});
    workspace.run("DELETE FROM n WHERE b = 'y'");
    CHECK(server.undo(1) == Mentions{R"("change":2)"});
    CHECK(workspace.dump() == original);
  }
}

TEST_CASE("a full-text index that never matched its table comes back while that is unchanged") {
  for (const std::string module : {"fts4", "fts5"}) {
    for (const char* change :
         {"DROP TABLE f", "DROP TABLE f; DROP TABLE n", "ALTER TABLE f RENAME TO g",
          "CREATE VIRTUAL TABLE g USING fts5(b, content=n)"}) {
      INFO(module, " ", change);
      const Workspace workspace(
          "CREATE TABLE n(b); INSERT INTO n VALUES ('x'), ('y'); CREATE VIRTUAL TABLE f USING " +
          module + "(b, content='n'); INSERT INTO f(rowid, b) VALUES (1, 'x')");
      check_undo_and_redo(workspace, change);
    }
  }
}

TEST_CASE("a write to an FTS3 index is not undone from under a later one") {
  const Workspace workspace("CREATE VIRTUAL TABLE f USING fts3(a)");
  const std::string original = workspace.dump();
  Server server(workspace);
  for (const char* insert : {"INSERT INTO f VALUES ('x')", "INSERT INTO f VALUES ('y')"}) {
    server.json("execute", sql(insert));
  }
  CHECK(server.undo(1) == Fails{"conflict", "the index f has since been changed"});
  for (const int change : {2, 1}) CHECK(server.undo(change) == Mentions{R"("deleted":1)"});
  CHECK(workspace.dump() == original);
}

TEST_CASE("a write to an FTS4 index that merges by itself is undone exactly") {
  const auto insert = [](int number) {
    return fmt::format(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20000) "
        "INSERT INTO f SELECT group_concat(hex(i * 7919 + {})) FROM n;",
        number);
  };
  const Workspace workspace(
      "CREATE VIRTUAL TABLE f USING fts4(a); INSERT INTO f(f) VALUES ('automerge=2')");
  // It merges by itself only once it has a second level.
  workspace.run(insert(0) + insert(1) + "INSERT INTO f(f) VALUES ('merge=1000,2');" + insert(2));
  check_undo_and_redo(workspace, insert(7));
  CHECK(workspace.rows("SELECT value FROM f_stat WHERE id = 2") == "2");
  CHECK_NOTHROW(workspace.run("INSERT INTO f(f) VALUES ('integrity-check')"));
}

TEST_CASE("a definition that was edited by hand comes back to the letter") {
  const Workspace workspace(
      "CREATE TABLE t(a); INSERT INTO t VALUES (1); PRAGMA writable_schema = ON;"
      "UPDATE sqlite_schema SET sql = 'create table if not exists t(a);'");
  check_undo_and_redo(workspace, "DROP TABLE t");
}

TEST_CASE("what only the application could restore is said not to be undoable") {
  struct Case {
    const char* schema;
    const char* change;
    bool undoable = false;
  };
  for (const Case& each : std::vector<Case>{
           {"CREATE TABLE t(a, b COLLATE RTRIM)", "DROP TABLE t"},
           {"CREATE TABLE t(a, b CHECK (RTRIM(b)))", "ALTER TABLE t ADD c"},
           {"CREATE TABLE t(a, b, c AS (RTRIM(b)) STORED)", "DELETE FROM t"},
           {"CREATE TABLE t(a, b); CREATE INDEX i ON t(b COLLATE RTRIM)", "UPDATE t SET a = 2"},
           {"CREATE TABLE t(a, b); CREATE INDEX i ON t(RTRIM(b))", "DROP INDEX i"},
           {"CREATE TABLE t(a, b COLLATE RTRIM CHECK (RTRIM(b)))", "DELETE FROM t", true},
           {"CREATE TABLE t(a, b COLLATE RTRIM); CREATE INDEX i ON t(a)", "DROP INDEX i", true},
           {"CREATE TABLE t(a, b DEFAULT (RTRIM(1)));"
            "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT RTRIM(1); END",
            "DELETE FROM t", true}}) {
    INFO(each.schema, "; ", each.change);
    const Workspace workspace(
        fmt::format("{}; INSERT INTO t(a, b) VALUES (1, 1); PRAGMA writable_schema = ON;"
                    "UPDATE sqlite_schema SET sql = replace(sql, 'RTRIM', 'theirs')",
                    each.schema));
    Server server(workspace, {"--role", "admin", "--yes"});
    const Json preview = server.json("execute", dump({{"sql", each.change}, {"dry_run", true}}));
    CHECK(preview["undoable"] == each.undoable);
    server.json("execute", sql(each.change));
    CHECK(server.undo(1) == Mentions{each.undoable ? R"("change":2)" : "SQLite alone could not"});
    CHECK(server.rows("query", sql("PRAGMA foreign_keys")) == "[[1]]");
  }
}

TEST_CASE("UTF-16 text is restored exactly, or said not to be undoable") {
  const Workspace workspace(
      "PRAGMA encoding = 'UTF-16be'; CREATE TABLE t(v); INSERT INTO t VALUES "
      "('é😀'), (CAST(x'0041d83d' AS TEXT))");
  const std::string original = workspace.dump();
  Server server(workspace, {"--yes"});
  CHECK(server.call("execute", R"({"sql":"DELETE FROM t","dry_run":true})") ==
        Mentions{R"("undoable":false)"});
  CHECK(server.execute("DELETE FROM t WHERE rowid = 1") ==
        Mentions{R"({"change":1,"changed":{"t":{"deleted":1}})"});
  server.undo(1);
  CHECK(workspace.dump() == original);
}

TEST_CASE("a deleted row comes back although a later one has its hidden rowid") {
  const Workspace workspace(
      "CREATE TABLE t(code TEXT PRIMARY KEY); INSERT INTO t VALUES ('a'), ('b')");
  Server server(workspace);
  server.execute("DELETE FROM t WHERE code = 'b'");
  workspace.run("INSERT INTO t VALUES ('c')");
  CHECK(server.undo(1) == Mentions{R"("inserted":1)"});
  CHECK(workspace.rows("SELECT code FROM t ORDER BY code") == "a;b;c");
  CHECK(server.undo(2) == Mentions{R"("deleted":1)"});
  CHECK(workspace.rows("SELECT code FROM t ORDER BY code") == "a;c");
}

TEST_CASE_FIXTURE(Shop, "a row that gave an orphan its parent can be taken back") {
  for (const int siblings : {0, 2000}) {
    workspace.run(
        fmt::format("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
                    "INSERT INTO orders(person) SELECT 1 FROM n LIMIT {}",
                    siblings));
    const int64_t change =
        server.json("execute", sql("INSERT INTO people VALUES (99, 'Di', 1)"))["change"];
    CHECK(server.undo(change) == Mentions{R"("deleted":1)"});
  }
}

}  // namespace
}  // namespace rowtalk::test
