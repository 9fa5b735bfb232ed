#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

struct Things {
  Workspace workspace{"CREATE TABLE things(id INTEGER PRIMARY KEY, v)"};
  Server server{workspace, {"--yes"}};

  std::string insert(const std::string& value) {
    return server.call("create_records", R"({"table":"things","records":[{"v":)" + value + "}]}");
  }
};

TEST_CASE_FIXTURE(Things, "a value keeps its type in a column that has none") {
  const std::vector<std::pair<std::string, std::string>> json_and_sql = {
      {R"("123")", "'123'"},
      {R"("null")", "'null'"},
      {R"("1.10")", "'1.10'"},
      {R"("")", "''"},
      {R"("a\u0000b\n\"é😀")", "CAST(x'6100620a22c3a9f09f9880' AS TEXT)"},
      {R"("2027-01-02 03:04:05+09:00")", "'2027-01-02 03:04:05+09:00'"},
      {"9007199254740991", "9007199254740991"},
      {R"({"number":"9007199254740993"})", "9007199254740993"},
      {R"({"number":"-9223372036854775808"})", "-9223372036854775808"},
      {"0.0", "0.0"},
      {"0.1", "0.1"},
      {"12.06", "12.06"},
      {"300.0", "300.0"},
      {"1e+20", "1e20"},
      {R"({"number":"-Infinity"})", "-9e999"},
      {R"({"blob":"AP8Q"})", "x'00ff10'"},
      {R"({"blob":""})", "x''"},
      {R"({"bad_text":"Y2Fm6Q=="})", "CAST(x'636166e9' AS TEXT)"},
      {"null", "NULL"}};
  Server elsewhere(workspace, {}, {.environment = {"TZ=America/Lima", "LC_ALL=de_DE.UTF-8"}});
  for (const auto& [json, literal] : json_and_sql) {
    const std::string row = R"("rows":[[1,)" + json + "]]";
    CHECK(insert(json) == Mentions{row});
    CHECK(workspace.rows(fmt::format("SELECT v IS {0}, typeof(v) = typeof({0}) FROM things",
                                     literal)) == "1|1");
    CHECK(elsewhere.call("read_records", R"({"table":"things","filters":{"v":)" + json + "}}") ==
          Mentions{row});
    workspace.run("DELETE FROM things");
  }
  CHECK(insert("true") == Mentions{"[[1,1]]"});
}

TEST_CASE_FIXTURE(Things, "a large id reaches its own row or none") {
  workspace.run("INSERT INTO things(id) VALUES (9007199254740992), (9007199254740993)");
  const auto remove = [&](const std::string& id) {
    return server.call("delete_records", R"({"table":"things","filters":{"id":)" + id + "}}");
  };
  for (const char* bare : {"9007199254740993", "-9007199254740992", "99999999999999999999999"}) {
    CHECK(remove(bare) == Fails{"invalid", fmt::format(R"({{"number":"{}"}})", bare)});
  }
  CHECK(remove(R"({"number":"9007199254740993"})") == Mentions{R"("deleted":1)"});
  CHECK(workspace.rows("SELECT id FROM things") == "9007199254740992");
}

TEST_CASE_FIXTURE(Things, "what could not be stored exactly is refused") {
  for (const char* value :
       {R"({"number":"NaN"})", R"({"number":"99999999999999999999"})",
        R"({"number":"0.12345678901234567890"})", R"({"number":"12x"})", R"({"number":12})",
        R"({"blob":"not base64!"})", R"({"cut":"abc","bytes":9})", R"({"a":1})", "[1]"}) {
    CHECK(insert(value) == Fails{"invalid", "\"v\""});
  }
  CHECK(workspace.rows("SELECT count(*) FROM things") == "0");
}

TEST_CASE_FIXTURE(Things, "RETURNING gives each column its own type") {
  workspace.run("CREATE TABLE a(r REAL, id INTEGER PRIMARY KEY, t); CREATE TABLE b(t, r DOUBLE)");
  const std::string id = R"({"number":"9007199254740993"})";
  CHECK(server.call("create_records", R"({"table":"a","records":[{"r":1,"t":2,"id":)" + id +
                                          "}]}") == Mentions{"[[1.0," + id + ",2]]"});
  CHECK(server.execute(
            "UPDATE OR ABORT main.a SET t = 3 RETURNING *, a.t AS x, (t) y, abs(t), rowid k") ==
        Mentions{R"j("x","y","abs(t)","k"],"rows":[[1.0,)j" + id + ",3,3,3,3," + id});
  CHECK(server.execute("INSERT INTO b VALUES (1, 2), (2, 'x') RETURNING *;") ==
        Mentions{R"([[1,2.0],[2,"x"]])"});
  CHECK(server.execute("WITH c AS (SELECT 1) DELETE FROM b WHERE t IN c RETURNING r") ==
        Mentions{"[[2.0]]"});
}

}  // namespace
}  // namespace rowtalk::test
