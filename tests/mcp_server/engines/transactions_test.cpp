#include <future>
#include <thread>

#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

struct Shop {
  Workspace workspace{R"(
    CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT UNIQUE);
    CREATE TABLE orders(id INTEGER PRIMARY KEY, person REFERENCES people ON DELETE CASCADE);
    CREATE TABLE notes(person REFERENCES people DEFERRABLE INITIALLY DEFERRED);
    INSERT INTO people VALUES (1, 'Ann'), (2, 'Bo');
    INSERT INTO orders VALUES (10, 1), (11, 2), (12, 99);)"};
  std::string original = workspace.dump();
  Server server{workspace, {"--role", "admin", "--yes"}};
};

TEST_CASE_FIXTURE(Shop, "foreign keys are on, the deferred ones too") {
  CHECK(server.execute("INSERT INTO orders VALUES (13, 7)") ==
        Fails{"invalid", "orders(person) -> people(id)"});
  CHECK(server.call("execute", R"j({"sql":"INSERT INTO notes VALUES (7)","dry_run":true})j") ==
        Fails{"invalid", "FOREIGN KEY"});
  CHECK(workspace.dump() == original);
  CHECK(server.execute("INSERT INTO notes VALUES (7); INSERT INTO people VALUES (7, 'Cy')") ==
        Mentions{R"("change":1)"});
}

TEST_CASE_FIXTURE(Shop, "a call is all or nothing, and leaves no transaction open") {
  const std::string good = "INSERT INTO people(name) VALUES ('Cy');";
  for (const std::string& script :
       {good + "INSERT INTO people(name) VALUES ('Ann')", good + "SELEC 1",
        good + "INSERT OR ROLLBACK INTO people(name) VALUES ('Ann')",
        good + "INSERT OR FAIL INTO people(name) VALUES ('Di'), ('Ann')",
        "BEGIN;" + good + "INSERT INTO nowhere VALUES (1); COMMIT"}) {
    CAPTURE(script);
    CHECK(server.execute(script) == Fails{"invalid", "Nothing was changed"});
  }
  for (const std::string& script :
       {good + "COMMIT; DELETE FROM orders", good + "ROLLBACK", "BEGIN;" + good,
        "BEGIN;" + good + "ROLLBACK", "BEGIN;" + good + "COMMIT; SELECT 1", "SAVEPOINT s;" + good,
        good + "END"}) {
    CAPTURE(script);
    CHECK(server.execute(script) == Fails{"denied"});
  }
  CHECK(server.call("create_records",
                    R"({"table":"people","records":[{"name":"Cy"},{"name":"Bo"}]})") ==
        Fails{"invalid", "Record 2"});
  CHECK(workspace.dump() == original);

  CHECK(server.execute("BEGIN TRANSACTION;" + good + "COMMIT;") == Mentions{R"("inserted":1)"});
  workspace.run("INSERT INTO people(name) VALUES ('Outsider')");
  server.process().finish();
  CHECK(workspace.rows("SELECT name FROM people WHERE id > 2 ORDER BY id") == "Cy;Outsider");
}

TEST_CASE_FIXTURE(Shop, "a trigger's body is not split at its semicolons") {
  CHECK(server.execute("CREATE TRIGGER t AFTER INSERT ON people BEGIN INSERT INTO notes VALUES "
                       "(new.id); INSERT INTO notes VALUES (1); END; INSERT INTO people VALUES (3, "
                       "'a;b')") == Mentions{R"("notes":{"inserted":2})"});
}

TEST_CASE_FIXTURE(Shop, "execute binds params, and returns the last rows that there are") {
  CHECK(server.rows("execute", R"({"sql":"UPDATE people SET name = $2 WHERE id = $1 RETURNING name",
                                   "params":"[1, \"x'); --\"]"})") == R"j([["x'); --"]])j");
  CHECK(server.rows("execute", sql("SELECT 1; SELECT 2; SELECT 3 WHERE 0; DELETE FROM notes")) ==
        "[[2]]");
  CHECK(server.call("execute", R"({"sql":"SELECT ?; SELECT ?","params":[1]})") ==
        Fails{"invalid", "one statement"});
  CHECK(server.query("SELECT ?") == Fails{"invalid", "1 placeholder"});
}

TEST_CASE_FIXTURE(Shop, "to rebuild a parent table keeps its children") {
  const std::string rebuild =
      "CREATE TABLE fresh(id INTEGER PRIMARY KEY, name TEXT NOT NULL);"
      "INSERT INTO fresh SELECT * FROM people WHERE id <= {};"
      "DROP /* the old one */ TABLE people; ALTER TABLE fresh RENAME TO people";
  CHECK(server.execute(fmt::format(fmt::runtime(rebuild), 1)) ==
        Fails{"invalid", "rows in orders"});
  CHECK(server.execute("DROP TABLE people") == Fails{"invalid", "rows in orders"});
  CHECK(server.execute("DROP TABLE notes; UPDATE orders SET person = 98 WHERE id = 12") ==
        Fails{"invalid", "rows in orders"});
  CHECK(workspace.dump() == original);

  // Order 12 had no parent to begin with, and does not stand in the way.
  CHECK(server.execute(fmt::format(fmt::runtime(rebuild), 2)) ==
        Mentions{"redefined table people"});
  CHECK(workspace.rows("SELECT id FROM orders") == "10;11;12");
  CHECK(server.execute("DELETE FROM people WHERE id = 1") == Mentions{R"("orders":{"deleted":1})"});
}

TEST_CASE_FIXTURE(Shop, "no way of dropping a table lets an orphan through") {
  CHECK(server.execute("ALTER TABLE people RENAME TO old; CREATE TABLE people AS SELECT * FROM old;"
                       "DROP TABLE old") == Fails{"invalid", "rows in orders"});
  CHECK(server.execute("CREATE TEMP TABLE notes(x); DROP TABLE notes; DELETE FROM people") ==
        Fails{"invalid", "rows in orders"});
  CHECK(workspace.dump() == original);
  CHECK(server.execute("DROP TABLE IF EXISTS absent; CREATE TEMP TABLE k AS SELECT 1; DELETE FROM "
                       "people WHERE id IN k; DROP TABLE k") ==
        Mentions{R"("orders":{"deleted":1})"});
}

TEST_CASE_FIXTURE(Shop, "a view takes no write unless it has a trigger for it") {
  workspace.run("CREATE VIEW v AS SELECT * FROM people");
  const std::string insert = R"({"table":"v","records":[{"name":"Cy"}]})";
  CHECK(server.call("create_records", insert) == Fails{"invalid", "it is a view"});
  CHECK(server.execute("DELETE FROM v RETURNING id") == Fails{"invalid", "it is a view"});
  workspace.run(
      "CREATE TRIGGER t INSTEAD OF INSERT ON v BEGIN INSERT INTO people(name) VALUES (new.name); "
      "END");
  CHECK(server.call("create_records", insert) == Mentions{R"("people":{"inserted":1})"});
}

TEST_CASE_FIXTURE(Shop, "temporary objects end with their call") {
  CHECK(server.execute(
            "CREATE TEMP TABLE people AS SELECT 1 AS id; INSERT INTO notes SELECT id FROM "
            "people") == Mentions{R"({"change":1,"changed":{"notes":{"inserted":1}},"samples")"});
  CHECK(server.rows("execute", sql("SELECT count(*) FROM people")) == "[[2]]");
}

TEST_CASE_FIXTURE(Shop, "SQL knows the last rowid and the changes of its own call only") {
  const std::string order = "INSERT INTO orders(person) VALUES (last_insert_rowid())";
  CHECK(server.rows("execute", sql("INSERT INTO people(name) VALUES ('Cy');" + order +
                                   " RETURNING person")) == "[[3]]");
  CHECK(server.execute(order) == Fails{"invalid", "RETURNING"});
  CHECK(server.query("SELECT last_insert_rowid()") == Fails{"invalid", "this call"});
  const std::string counts = "SELECT changes(), total_changes()";
  CHECK(server.rows("execute", sql("INSERT INTO notes VALUES (1), (2); INSERT INTO notes VALUES "
                                   "(1);" +
                                   counts)) == "[[1,3]]");
  CHECK(server.rows("execute", sql(counts)) == "[[0,0]]");
}

TEST_CASE_FIXTURE(Shop, "a trigger that asks for the last rowid too soon gets 0, and can run") {
  workspace.run(R"(CREATE TABLE log(last_id);
    CREATE TRIGGER renamed AFTER UPDATE ON people BEGIN
      INSERT INTO log VALUES (last_insert_rowid());
    END)");
  CHECK(server.execute("INSERT INTO people(name) VALUES ('Cy')") == Mentions{R"("change":1)"});
  CHECK(server.call("update_records",
                    R"({"table":"people","filters":{"id":1},"values":{"name":"Di"}})") ==
        Mentions{R"("change":2)"});
  CHECK(server.rows("query", sql("SELECT * FROM log")) == "[[0]]");
  CHECK(server.execute("UPDATE people SET name = LAST_INSERT_ROWID()") ==
        Fails{"invalid", "this call"});
}

TEST_CASE_FIXTURE(Shop, "a commit is synced so that no power cut can take it back") {
  CHECK(server.rows("execute", sql("PRAGMA synchronous")) == "[[3]]");  // EXTRA
}

TEST_CASE_FIXTURE(Shop, "a lock is waited for, and then reported") {
  Outsider other(workspace.database());
  other.run("BEGIN EXCLUSIVE");
  Server impatient(workspace, {"--timeout", "0.2"});
  CHECK(impatient.query("SELECT * FROM people") == Fails{"busy", "locked"});
  CHECK(impatient.execute("DELETE FROM notes") == Fails{"busy", "locked"});

  auto release = std::async(std::launch::async, [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    other.run("COMMIT");
  });
  CHECK(server.execute("INSERT INTO notes VALUES (1)") == Mentions{R"("change":1)"});
  release.get();
}

TEST_CASE_FIXTURE(Shop, "a write that times out leaves nothing behind") {
  Server impatient(workspace, {"--timeout", "0.2"});
  CHECK(impatient.execute("DELETE FROM orders; WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i "
                          "+ 1 FROM n) SELECT max(i) FROM n") ==
        Fails{"timeout", "Nothing was changed"});
  CHECK(workspace.dump() == original);
}

}  // namespace
}  // namespace rowtalk::test
