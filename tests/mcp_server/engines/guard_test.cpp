#include <filesystem>

#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

struct Pets {
  Workspace workspace{
      "CREATE TABLE pets(id INTEGER PRIMARY KEY, name TEXT);"
      "INSERT INTO pets VALUES (1, 'Rex'), (2, 'Tom');"
      "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('a good dog');"
      "CREATE VIRTUAL TABLE places USING rtree(id, x0, x1); INSERT INTO places VALUES (1, 0, 1);"};
  std::string original = workspace.dump();
  Server server{workspace, {"--role", "admin", "--yes"}};
};

TEST_CASE_FIXTURE(Pets, "query refuses whatever writes") {
  for (const char* text :
       {"WITH c AS (SELECT 1) DELETE FROM pets", "PRAGMA user_version=7", "PRAGMA user_version(7)",
        "UPDATE pets SET name = 'x' RETURNING id", "CREATE TEMP TABLE t(x)", "DROP TABLE pets",
        "BEGIN IMMEDIATE", "SAVEPOINT s", "ANALYZE", "PRAGMA optimize", "PRAGMA query_only = 0",
        "EXPLAIN PRAGMA query_only = 0", "INSERT INTO notes(notes) VALUES ('rebuild')"}) {
    CAPTURE(text);
    CHECK(server.query(text) == Fails{"denied"});
  }
  CHECK(server.query("SELECT 1; DELETE FROM pets") == Fails{"invalid", "one statement"});
  CHECK(workspace.dump() == original);
  CHECK(workspace.rows("PRAGMA user_version") == "0");
}

TEST_CASE_FIXTURE(Pets, "query runs whatever only reads") {
  const auto rows = [&](const std::string& text) { return server.rows("query", sql(text)); };
  CHECK(rows("WITH c AS (SELECT 5) SELECT * FROM c") == "[[5]]");
  CHECK(rows("SELECT replace('cat','c','b')") == R"([["bat"]])");
  CHECK(rows("; /* DROP */ SELECT 'a;b' ; -- delete\n;") == R"([["a;b"]])");
  CHECK(rows("PRAGMA table_info(pets)") == Mentions{R"([1,"name","TEXT")"});
  CHECK(rows("PRAGMA journal_mode") == R"([["delete"]])");
  CHECK(rows("EXPLAIN QUERY PLAN DELETE FROM pets WHERE id = 1") == Mentions{"SEARCH"});
  CHECK(rows("PRAGMA foreign_keys") == "[[1]]");
  CHECK(rows("SELECT body FROM notes('dog')") == R"([["a good dog"]])");
  CHECK(rows("SELECT id FROM places WHERE x0 < 0.5") == "[[1]]");
  CHECK(rows("EXPLAIN QUERY PLAN SELECT * FROM pets") == Mentions{"SCAN"});
}

TEST_CASE_FIXTURE(Pets, "SQL cannot reach files, load code or weaken a setting") {
  for (const char* tool : {"query", "execute"}) {
    for (const char* text :
         {"ATTACH 'out.db' AS o", "VACUUM INTO 'out.db'", "VACUUM", "SELECT load_extension('x')",
          "SELECT fts3_tokenizer('simple')", "PRAGMA foreign_keys = OFF",
          "PRAGMA writable_schema = ON", "PRAGMA journal_mode = OFF", "PRAGMA synchronous = 0",
          "PRAGMA ignore_check_constraints = 1", "PRAGMA temp_store_directory = '.'",
          "SELECT * FROM pragma_optimize"}) {
      CAPTURE(text);
      CHECK(server.call(tool, sql(text)) == Fails{"denied"});
    }
    for (const char* text : {"SELECT readfile('test.db')", "SELECT writefile('out.db', 'x')"}) {
      CHECK(server.call(tool, sql(text)) == Fails{"invalid", "no such function"});
    }
  }
  CHECK(server.execute("DELETE FROM sqlite_schema") == Fails{"invalid", "may not be modified"});
  CHECK(server.execute("DELETE FROM notes_data") == Fails{"invalid", "may not be modified"});
  CHECK_FALSE(std::filesystem::exists(workspace.folder() / "out.db"));
  CHECK(workspace.dump() == original);
}

TEST_CASE_FIXTURE(Pets, "the statistics can be emptied, but not dropped") {
  workspace.run("ANALYZE");
  CHECK(server.execute("DROP TABLE sqlite_stat1") == Fails{"denied", "Delete its rows"});
  CHECK(server.execute("DELETE FROM sqlite_stat1") == Mentions{R"("change":1)"});
}

TEST_CASE_FIXTURE(Pets, "a mistaken name is an error with the nearest real ones") {
  CHECK(server.execute(R"(DELETE FROM pets WHERE "nmae" <> 'Rex')") ==
        Fails{"invalid", R"(Did you mean "name"?)"});
  CHECK(server.query("SELECT p.nam FROM pets p") == Fails{"invalid", R"(Did you mean "name"?)"});
  CHECK(server.query("SELECT * FROM pet") == Fails{"invalid", R"(Did you mean "pets"?)"});
  CHECK(server.execute("INSERT INTO pets(nme) VALUES (1)") == Fails{"invalid", R"("name"?)"});
  CHECK(server.query(R"(SELECT * FROM pets WHERE name = "Rex")") ==
        Fails{"invalid", "single quotes"});
  CHECK(workspace.dump() == original);
}

TEST_CASE_FIXTURE(Pets, "a word that a full-text search takes for a column is explained") {
  workspace.run("CREATE VIRTUAL TABLE mails USING fts5(body); INSERT INTO mails VALUES ('e-mail')");
  CHECK(server.query("SELECT * FROM mails WHERE mails MATCH 'e-mail'") ==
        Fails{"invalid", R"(needs double quotes: '"e-mail"')"});
  CHECK(server.rows("query", sql(R"(SELECT * FROM mails WHERE mails MATCH '"e-mail"')")) ==
        R"([["e-mail"]])");
}

TEST_CASE_FIXTURE(Pets, "a NUL cannot cut the WHERE off a statement") {
  CHECK(server.call("execute", R"({"sql":"DELETE FROM pets\u0000 WHERE id = 1"})") ==
        Fails{"invalid", "NUL"});
  CHECK(workspace.dump() == original);
}

TEST_CASE_FIXTURE(Pets, "a new view or trigger may not have a typo that would pass for text") {
  CHECK(server.execute(R"(CREATE VIEW v AS SELECT "nmae" FROM pets)") == Fails{"invalid", "nmae"});
  CHECK(server.execute(R"(CREATE TRIGGER t AFTER UPDATE OF name ON pets BEGIN
                          DELETE FROM pets WHERE "nmae" <> 'a'; END)") == Fails{"invalid", "nmae"});
  CHECK(server.execute(R"(ALTER TABLE pets ADD x CHECK ("nmae" <> x))") ==
        Fails{"invalid", "nmae"});
  CHECK(server.execute(R"(ALTER TABLE pets ADD x AS (upper("nmae")))") == Fails{"invalid", "nmae"});
  CHECK(server.execute(R"(ALTER TABLE pets ADD x AS (CAST("name" AS "text")))") ==
        Mentions{"added column"});
  CHECK(server.execute(R"(CREATE VIEW v AS SELECT "name" FROM "pets")") ==
        Mentions{"created view"});
}

TEST_CASE("a definition that quotes text the old way blocks no rename") {
  const Workspace workspace(
      R"(CREATE TABLE a(s CHECK (s IN ("on", "off"))); CREATE TABLE b(x, y);)");
  const std::string original = workspace.dump();
  Server server(workspace, {"--role", "admin", "--yes"});
  CHECK(server.execute("ALTER TABLE b RENAME TO c; ALTER TABLE c DROP y") ==
        Mentions{R"("change":1)"});
  CHECK(server.undo(1) == Mentions{R"("change":2)"});
  CHECK(workspace.dump() == original);
}

TEST_CASE("views and triggers that quote text the old way still work") {
  const Workspace workspace(R"(
    CREATE TABLE pets(name); CREATE TABLE log(note); INSERT INTO pets VALUES ('Rex'), ('Tom');
    CREATE VIEW dogs AS SELECT name, "dog" AS kind FROM pets WHERE name = "Rex";
    CREATE TRIGGER t AFTER DELETE ON pets BEGIN INSERT INTO log VALUES ("gone"); END;)");
  Server server(workspace, {"--yes"});
  CHECK(server.call("describe_schema") == Mentions{"view dogs(name"});
  CHECK(server.rows("read_records", R"({"table":"dogs"})") == R"([["Rex","dog"]])");
  CHECK(server.query(R"(SELECT "nmae" FROM dogs)") == Fails{"invalid", "nmae"});
  CHECK(server.execute(R"(DELETE FROM pets WHERE "nmae" <> 'Rex')") == Fails{"invalid", "nmae"});
  CHECK(server.execute(R"(DELETE FROM "pets" WHERE "name" <> 'Rex')") ==
        Mentions{R"("deleted":1)"});
  CHECK(workspace.rows("SELECT * FROM pets, log") == "Rex|gone");
}

}  // namespace
}  // namespace rowtalk::test
