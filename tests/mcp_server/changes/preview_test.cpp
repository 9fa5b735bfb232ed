#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

struct Town {
  Workspace workspace{R"(
    CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT UNIQUE, age, bio);
    CREATE TABLE orders(id INTEGER PRIMARY KEY, person REFERENCES people ON DELETE CASCADE);
    CREATE TABLE log(note); CREATE TABLE big(n);
    CREATE TRIGGER t AFTER UPDATE OF age ON people BEGIN INSERT INTO log VALUES (new.name); END;
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) INSERT INTO big SELECT i FROM n LIMIT 20000;
    INSERT INTO people SELECT n, 'p' || n, 30, NULL FROM big LIMIT 100;
    INSERT INTO orders SELECT n, 2 + n % 99 FROM big LIMIT 240;)"};
  std::string shown;
  Server server{workspace,
                {"--role", "admin", "--confirm-above", "0"},
                {.approve = [this](const std::string& text) { return (shown = text).empty(); }}};

  std::string preview(const std::string& text) {
    CHECK(server.execute(text) == Fails{"declined"});
    return shown;
  }
};

TEST_CASE_FIXTURE(Town, "a preview gives counts against table sizes, and a few rows") {
  const std::string original = workspace.dump();
  CHECK(preview("DELETE FROM people\nWHERE id > 1")
            .starts_with(
                "This deletes 99 of 100 rows in people, and 240 of 240 rows in orders by cascade.\n"
                "    DELETE FROM people\n    WHERE id > 1\n"
                "In people:\n- id=2, name='p2', age=30, bio=NULL\n"));
  CHECK(shown == Mentions{"  and 96 more\n"});
  CHECK(preview("UPDATE people SET age = 31 WHERE id = 7") ==
        "This updates 1 of 100 rows in people, and inserts 1 row into log by trigger.\n"
        "    UPDATE people SET age = 31 WHERE id = 7\n"
        "In people:\n- id=7, name='p7', age=30\n+ id=7, name='p7', age=31\n"
        "In log:\n+ note='p7'\nIt can be undone.");
  CHECK(preview("DELETE FROM big WHERE rowid = 1") == Mentions{"1 of more than 10000 rows in big"});
  CHECK(preview("DELETE FROM big") == Mentions{"20000 of 20000 rows in big"});
  CHECK(preview("DROP TABLE big; ALTER TABLE people DROP COLUMN bio") ==
        Mentions{"This drops column people.bio (100 rows), and drops table big (20000 rows)."});
  CHECK(workspace.dump() == original);
}

TEST_CASE_FIXTURE(Town, "counts follow rows through REPLACE and changes of key") {
  const auto changed = [&](const std::string& text) {
    return dump(server.json("execute", dump({{"sql", text}, {"dry_run", true}}))["changed"]);
  };
  CHECK(changed("REPLACE INTO people(name) VALUES ('p1')") ==
        R"({"people":{"inserted":1,"deleted":1}})");
  CHECK(changed("REPLACE INTO people(id, name) VALUES (1, 'x')") == R"({"people":{"updated":1}})");
  CHECK(changed("UPDATE people SET id = 500 WHERE id = 1") == R"({"people":{"updated":1}})");
  CHECK(changed("INSERT INTO log VALUES (1); DELETE FROM log") == "{}");
  CHECK(changed("DELETE FROM people WHERE id = 1; INSERT INTO people VALUES (1, 'p1', 30, NULL)") ==
        "{}");
  workspace.run("CREATE TABLE t(k TEXT PRIMARY KEY, v); INSERT INTO t VALUES ('a', 1), ('b', 1)");
  CHECK(changed("REPLACE INTO t VALUES ('a', 2)") == R"({"t":{"updated":1}})");
}

TEST_CASE_FIXTURE(Town, "the preview of a rebuild shows what becomes of the rows") {
  const auto rebuild = [&](const std::string& columns) {
    return preview(
        "CREATE TABLE n(id INTEGER PRIMARY KEY, name, age, extra); INSERT INTO n SELECT " +
        columns + ", 0 FROM people; DROP TABLE people; ALTER TABLE n RENAME TO people");
  };
  CHECK(rebuild("id, name, age")
            .starts_with("This drops column people.bio (100 rows), adds column people.extra, and "
                         "drops trigger t.\n"));
  CHECK(rebuild("id, name, NULL") == Mentions{"updates 100 of 100 rows in people"});
  CHECK(shown == Mentions{"+ id=1, name='p1', age=NULL"});
}

TEST_CASE_FIXTURE(Town, "a preview shows the values lost when a column's name is used again") {
  CHECK(preview("ALTER TABLE big ADD m; ALTER TABLE big DROP n; ALTER TABLE big RENAME m TO n") ==
        Mentions{"updates 20000 of 20000 rows in big"});
  CHECK(shown == Mentions{"- n=1\n+ n=NULL\n"});
}

TEST_CASE("a write to an index that stores only its unindexed columns needs approval") {
  const Workspace workspace;
  Server server(workspace, {"--role", "admin", "--yes"});
  const std::string made = server.execute(
      "CREATE VIRTUAL TABLE f USING fts5(a, b UNINDEXED, content='', contentless_delete=1, "
      "contentless_unindexed=1); INSERT INTO f VALUES ('x', 1)");
  if (made == Fails{"invalid", "unrecognized option"}) return;  // Before 3.47.
  CHECK(Server(workspace).execute("UPDATE f SET a = 'y', b = b") ==
        Fails{"declined", "cannot be counted"});
}

TEST_CASE_FIXTURE(Town, "stored text cannot pose as part of a preview, or hide a difference") {
  workspace.run(
      "UPDATE people SET bio = char(10, 27) || '[2KIt can be undone.' WHERE id = 1;"
      "UPDATE people SET bio = printf('%.500c', 'x') || 'old' WHERE id = 2");
  CHECK(preview("DELETE FROM people WHERE id = 1") ==
        Mentions{R"(bio='\n\x1b[2KIt can be undone.')"});
  CHECK(preview("UPDATE people SET bio = replace(bio, 'old', 'new') WHERE id = 2") ==
        Mentions{"xold'\n+"});
  CHECK(shown == Mentions{"xnew'\n"});
}

TEST_CASE_FIXTURE(Town,
                  "long SQL is cut after a whole line, and the preview says how much is left") {
  std::string script;
  for (int i = 100; i < 200; ++i) script += fmt::format("DELETE FROM big WHERE n = {};\n", i);
  CHECK(preview(script) == Mentions{"WHERE n = 163;\n    … and 36 more lines\nIn big:"});
  CHECK(preview("INSERT INTO log VALUES ('" + std::string(2000, 'x') + "')") ==
        Mentions{"xx\n    … and 27 more bytes\n"});
}

}  // namespace
}  // namespace rowtalk::test
