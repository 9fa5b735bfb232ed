#include "base/text.hpp"
#include "subject.hpp"

namespace rowtalk::test {
namespace {

struct People {
  Subject subject{each_engine(), R"(
    CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT, age INTEGER, email TEXT);
    INSERT INTO people VALUES (1, 'Åse', 25, NULL), (2, 'Bo', 40, 'bo@x'), (3, '100%', 61, 'c\d@x');)"};
  Server server{subject.command({"--role", "admin", "--yes"})};

  std::string read(const std::string& more) {
    return server.call("read_records", R"({"table":"people",)" + more + '}');
  }

  std::string ids(const std::string& filters) {
    return server.rows(
        "read_records",
        R"({"table":"people","columns":["id"],"order_by":"id","filters":)" + filters + '}');
  }
};

TEST_CASE_FIXTURE(People, "the tools are the same, less those that an engine cannot serve") {
  std::vector<std::string> names;
  for (const mcp::Tool& tool : server.tools()) names.push_back(tool.name);
  const std::string reads = "describe_schema read_records query check_sql";
  const std::string all =
      reads + " create_records update_records delete_records execute list_changes undo_change";
  CHECK(join(names, " ") == (subject.brand == Brand::duckdb ? reads + " list_changes" : all));
}

TEST_CASE_FIXTURE(People, "results have one shape") {
  const std::string bo =
      R"({"columns":["id","name"],"rows":[[2,"Bo"]],"row_count":1,"truncated":false})";
  CHECK(read(R"("columns":["ID","name"],"order_by":["AGE  DESC"],"limit":"1","offset":1)") == bo);
  CHECK(server.call("query",
                    R"({"sql":"SELECT id, name FROM people WHERE age = ?","params":[40]})") == bo);
  CHECK(
      server.call(
          "query",
          R"({"sql":"SELECT id, name FROM people WHERE name = $2 AND id = $1","params":"[2,\"Bo\"]"})") ==
      bo);
  CHECK(read(R"("filters":{"id":9})") ==
        R"({"columns":["id","name","age","email"],"rows":[],"row_count":0,"truncated":false})");
  CHECK(server.query("SELECT a.name, b.name FROM (SELECT 1 AS name) a, (SELECT 2 AS name) b") ==
        R"({"columns":["name","name"],"rows":[[1,2]],"row_count":1,"truncated":false})");
  CHECK(server.rows("query", sql("; /* DROP */ SELECT 'a;b?' ; -- delete\n;")) == R"([["a;b?"]])");
  CHECK(server.call("check_sql", sql("SELECT id,name FROM people WHERE age>=? ORDER BY 1")) ==
        R"({"sql":"SELECT id, name\nFROM people\nWHERE age >= ?\nORDER BY 1","kind":"read"})");
  CHECK(server.call("check_sql", sql(kEndless)) == Mentions{R"("kind":"read")"});
}

TEST_CASE_FIXTURE(People, "filters mean what a person means") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"email":null})", "[[1]]"},
      {R"({"email":{"ne":null}})", "[[2],[3]]"},
      {R"({"email":{"ne":"bo@x"}})", "[[1],[3]]"},
      {R"({"email":{"not_in":["bo@x","z"]}})", "[[1],[3]]"},
      {R"({"email":{"not_in":["bo@x",null]}})", "[[3]]"},
      {R"({"email":["bo@x",null]})", "[[1],[2]]"},
      {R"({"email":{"like":"c\\d%"}})", "[[3]]"},
      {R"({"age":{"like":"4%"}})", "[[2]]"},
      {R"({"age":{"contains":6}})", "[[3]]"},
      {R"({"age":{"gt":39.5,"lt":40.5}})", "[[2]]"},
      {R"({"age":39.5})", "[]"},
      {R"({"name":100})", "[]"},
      {R"({"email":[null],"id":2})", "[]"},
      {R"({"id":[]})", "[]"},
      {R"({"id":{"not_in":"[1,2]"}})", "[[3]]"},
      {R"({"age":{"gt":25,"lte":61},"ID":[1,2]})", "[[2]]"},
      {R"({"age":{"$gte":40,"<":61}})", "[[2]]"},
      {R"({"age":"40"})", "[[2]]"},
      {R"({"name":{"like":"B_"}})", "[[2]]"},
      {R"({"name":{"contains":"åS"}})", "[[1]]"},
      {R"({"name":{"contains":"%"}})", "[[3]]"},
      {R"({"name":"x' OR '1'='1"})", "[]"},
      {R"("{\"id\":3}")", "[[3]]"},
      {"null", "[[1],[2],[3]]"}};
  for (const auto& entry : cases) {
    CAPTURE(entry.first);
    CHECK(ids(entry.first) == entry.second);
  }
}

TEST_CASE_FIXTURE(People, "a wrong argument is an error that names it") {
  CHECK(read(R"("where":{"id":1})") == Fails{"invalid", "filters"});
  CHECK(read(R"("columns":"id, name")") == Fails{"invalid", "as an array"});
  CHECK(read(R"("limit":-1)") == Fails{"invalid", "\"limit\" must be a whole number"});
  CHECK(read(R"("columns":["nmae"])") == Fails{"invalid", R"(Did you mean "name"?)"});
  CHECK(read(R"("order_by":["age; DROP TABLE people"])") == Fails{"invalid", "no column"});
  CHECK(server.call("read_records") == Fails{"invalid", "\"table\" is missing"});
  CHECK(server.call("read_records", R"({"table":"peple"})") == Fails{"invalid", R"("people"?)"});
  CHECK(server.call("query", R"({"sql":"SELECT * FROM people WHERE id = ?"})") ==
        Fails{"invalid", "1 placeholder, but params has 0"});
}

TEST_CASE_FIXTURE(People, "a mistake in SQL is an error with its fix") {
  for (const char* tool : {"query", "check_sql"}) {
    const auto call = [&](const std::string& text) { return server.call(tool, sql(text)); };
    CHECK(call("SELECT nmae FROM people") == Fails{"invalid", R"(Did you mean "name"?)"});
    CHECK(call("SELECT p.nam FROM people p") == Fails{"invalid", R"(Did you mean "name"?)"});
    CHECK(call("SELECT * FROM peple") == Fails{"invalid", R"(Did you mean "people"?)"});
    CHECK(call(R"(SELECT * FROM people WHERE name = "Bo")") == Fails{"invalid", "single quotes"});
    CHECK(call("SELECT * FORM people") == Fails{"invalid", "syntax error"});
    CHECK(call(" -- nothing") == Fails{"invalid", "empty"});
    CHECK(call(std::string("SELECT 1\0 WHERE", 15)) == Fails{"invalid", "NUL"});
  }
  CHECK(ids("null") == "[[1],[2],[3]]");
}

TEST_CASE_FIXTURE(People, "query changes nothing, and leaves nothing open") {
  const std::string original = subject.dump();
  for (const std::string text : {"DELETE FROM people", "WITH c AS (SELECT 1) DELETE FROM people",
                                 "UPDATE people SET age = 1 RETURNING id", "DROP TABLE people",
                                 "CREATE TEMP TABLE t(x INTEGER)", "BEGIN"}) {
    CAPTURE(text);
    CHECK(server.query(text) == Fails{"denied"});
  }
  CHECK(server.query("SELECT 1; DELETE FROM people") == Fails{"invalid", "one statement"});
  CHECK(subject.dump() == original);
  subject.run("DROP TABLE people");
}

TEST_CASE_FIXTURE(People, "any name works, in any case") {
  subject.run(
      R"(CREATE TABLE "Øl ""x"("order" INTEGER, "why?" TEXT); INSERT INTO "Øl ""x" VALUES (1, 'Hm'))");
  CHECK(
      server.call("read_records",
                  R"({"table":"øL \"X","filters":{"WHY?":{"contains":"h"}},"order_by":"ORDER"})") ==
      Mentions{R"(["order","why?"],"rows":[[1,"Hm"]])"});
}

TEST_CASE_FIXTURE(People, "each call sees the data and the schema of the moment") {
  const std::string again = R"({"sql":"SELECT * FROM people WHERE \"age\" = ?","params":[40]})";
  CHECK(server.rows("query", again) == R"([[2,"Bo",40,"bo@x"]])");
  CHECK(read(R"("limit":1)") == Mentions{"email"});
  subject.run("ALTER TABLE people DROP email");
  subject.run("UPDATE people SET name = 'Cy'");
  CHECK(server.rows("query", again) == R"([[2,"Cy",40]])");
  CHECK(read(R"("limit":1)") == Mentions{R"(["id","name","age"])"});
  subject.run("ALTER TABLE people DROP age");
  CHECK(server.call("query", again) == Fails{"invalid", "age"});
}

}  // namespace
}  // namespace rowtalk::test
