#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

struct People {
  Workspace workspace{R"(
    CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT, age INTEGER, email TEXT,
                        shout AS (upper(name)));
    INSERT INTO people VALUES (1, 'Åse', 25, NULL), (2, 'Bo', 40, 'bo@x'), (3, '100%', 61, 'c@x');)"};
  Server server{workspace};
};

TEST_CASE_FIXTURE(People,
                  "new records show what triggers made of them, and bad values are refused") {
  workspace.run(
      "CREATE TRIGGER t AFTER INSERT ON people BEGIN UPDATE people SET age = 0 WHERE id = "
      "new.id AND age IS NULL; END");
  CHECK(
      server.call("create_records",
                  R"({"table":"PEOPLE","records":[{"Name":"Cy","age":"7"},{}]})") ==
      R"({"change":1,"changed":{"people":{"inserted":2}},"columns":["id","name","age","email","shout"],)"
      R"("rows":[[4,"Cy",7,null,"CY"],[5,null,0,null,null]],"row_count":2,"truncated":false})");
  for (const std::string values : {R"({"shout":"X"})", R"({"age":1,"AGE":2})", "{}"}) {
    CHECK(server.call("update_records", R"({"table":"people","filters":{"id":4},"values":)" +
                                            values + '}') == Fails{"invalid"});
  }
}

TEST_CASE_FIXTURE(People, "any name works, in any case, unless that is ambiguous") {
  workspace.run(R"(CREATE TABLE "Øl ""x"("order" PRIMARY KEY, "é", "É", "why?") WITHOUT ROWID)");
  CHECK(server.rows("create_records",
                    R"({"table":"øL \"X","records":[{"ORDER":1,"É":2,"why?":"Hm"}]})") ==
        R"([[1,null,2,"Hm"]])");
  CHECK(server.rows("read_records",
                    R"({"table":"Øl \"x","columns":["É"],"filters":{"why?":{"contains":"h"}}})") ==
        "[[2]]");
  CHECK(server.call("read_records", R"({"table":"Øl \"x","columns":["e\u0301"]})") ==
        Fails{"invalid", "Spell it exactly"});
}

TEST_CASE("the schema is current, and one broken view does not spoil it") {
  const Workspace workspace(R"(
    CREATE TABLE a(id INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE DEFAULT 'x' CHECK (code <> ''));
    CREATE TABLE b(a_id REFERENCES a ON DELETE CASCADE, n, PRIMARY KEY (n, a_id));
    CREATE VIEW broken AS SELECT * FROM gone; CREATE VIEW good AS SELECT code FROM a;
    CREATE VIRTUAL TABLE docs USING fts5(body);)");
  Server server(workspace);
  const std::string schema = server.call("describe_schema");
  for (const char* part : {"a(id INTEGER PK, code TEXT NOT NULL UNIQUE DEFAULT 'x'", "code <> ''",
                           "a_id -> a(id) ON DELETE CASCADE", "PK(n, a_id)", "view good(code TEXT",
                           "view broken: cannot be used (no such table: main.gone)", "docs(body"}) {
    CHECK(schema == Mentions{part});
  }
  CHECK(schema != Mentions{"docs_data"});
  CHECK(server.call("read_records", R"({"table":"broken"})") == Fails{"failed", "gone"});

  workspace.run("ALTER TABLE a ADD COLUMN extra; CREATE TABLE gone(z)");
  CHECK(server.call("read_records", R"({"table":"a"})") == Mentions{R"(["id","code","extra"])"});
  CHECK(server.call("describe_schema", R"({"tables":["broken"]})") == Mentions{"view broken(z"});
}

}  // namespace
}  // namespace rowtalk::test
