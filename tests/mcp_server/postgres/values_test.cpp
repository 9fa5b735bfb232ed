#include "base/json.hpp"
#include "postgres_support/database.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kTypes = R"(
  CREATE TYPE mood AS ENUM ('sad', 'so so', 'glad');
  CREATE TYPE pair AS (label text, amounts numeric[]);
  CREATE TYPE tagged AS (number text);
  CREATE DOMAIN positive AS bigint CHECK (VALUE > 0);
  CREATE DOMAIN rank AS positive;
)";

struct Example {
  std::string type;
  std::string literal;
  std::string json;
};

const std::vector<Example> kExamples = {
    {"boolean", "true", "true"},
    {"smallint", "-7", "-7"},
    {"bigint", "9223372036854775807", R"({"number":"9223372036854775807"})"},
    {"numeric(8,2)", "19.90", "19.90"},
    {"numeric", "0.12345678901234567890", R"({"number":"0.12345678901234567890"})"},
    {"numeric", "1e20", R"({"number":"100000000000000000000"})"},
    {"numeric", "'NaN'", R"({"number":"NaN"})"},
    {"numeric", "'-Infinity'", R"({"number":"-Infinity"})"},
    {"float8", "0.1::float8 + 0.2", "0.30000000000000004"},
    {"float8", "2", "2.0"},
    {"float8", "5e-324", "5e-324"},
    {"float8", "'NaN'", R"({"number":"NaN"})"},
    {"float8", "'Infinity'", R"({"number":"Infinity"})"},
    {"real", "0.1", "0.1"},
    {"text", R"(E'é\\''"')", R"("é\\'\"")"},
    {"text", "''", R"("")"},
    {"bytea", R"(decode('00ff5c', 'hex'))", R"({"blob":"AP9c"})"},
    {"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", R"("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")"},
    {"date", "'2024-03-04'", R"("2024-03-04")"},
    {"timestamp", "'2024-03-04 05:06:07.000008'", R"("2024-03-04 05:06:07.000008")"},
    {"timestamptz", "'2024-03-04 00:00+00'", R"("2024-03-04 05:30:00+05:30")"},
    {"interval", "make_interval(days => -1, hours => 2)", R"("-1 days +02:00:00")"},
    {"jsonb", R"('{"a": [1.10, null]}')", R"("{\"a\": [1.10, null]}")"},
    {"json", R"('{"b":1,  "a":2}')", R"("{\"b\":1,  \"a\":2}")"},
    {"mood", "'so so'", R"("so so")"},
    {"rank", "5", "5"},
    {"int4range", "'[1,5)'", "\"[1,5)\""},
    {"int[]", "'{}'", "[]"},
    {"int[]", "ARRAY[[1,NULL],[3,4]]", "[[1,null],[3,4]]"},
    {"int[]", "'[0:1]={1,2}'", R"("[0:1]={1,2}")"},
    {"text[]", R"(ARRAY['NULL', NULL, '', E'{a,"\\}'])", R"(["NULL",null,"","{a,\"\\}"])"},
    {"bytea[]", "ARRAY[decode('00', 'hex')]", R"([{"blob":"AA=="}])"},
    {"rank[]", "ARRAY[9007199254740993]", R"([{"number":"9007199254740993"}])"},
    {"mood[]", "'{sad,so so}'", R"(["sad","so so"])"},
    {"pair", R"(ROW('a "b", c', ARRAY[1.5]))", R"({"label":"a \"b\", c","amounts":[1.5]})"},
    {"pair[]", "ARRAY[ROW('', NULL)::pair]", R"([{"label":"","amounts":null}])"},
    {"tagged", "ROW('12')", R"({"record":{"number":"12"}})"},
};

std::string rows_in(const std::string& result) {
  const size_t start = result.find(R"("rows":)");
  if (start == std::string::npos) return result;
  return result.substr(start + 7, result.rfind(R"(,"row_count")") - start - 7);
}

std::string bound(Server& server, const std::string& text, const std::string& params) {
  return rows_in(server.call("query", dump({{"sql", text}, {"params", params}})));
}

TEST_CASE("every type makes the round trip, whatever the server's settings") {
  const PostgresDatabase db(kTypes, "ENCODING LATIN1");
  PostgresClient owner(db.url());
  for (size_t i = 0; const Example& example : kExamples) {
    owner.run(fmt::format("CREATE TABLE t{0} (v {1}); INSERT INTO t{0} VALUES ({2})", i++,
                          example.type, example.literal));
  }
  for (const char* setting :
       {"DateStyle = 'SQL, DMY'", "TimeZone = 'Asia/Kolkata'", "bytea_output = escape",
        "extra_float_digits = -3", "IntervalStyle = sql_standard", "array_nulls = off",
        "standard_conforming_strings = off"}) {
    owner.run(fmt::format("ALTER DATABASE {} SET {}", db.name, setting));
  }
  for (const std::string& url : {db.url(), db.pooled_url()}) {
    Server server(db.command_at(url));
    for (size_t i = 0; const Example& example : kExamples) {
      CAPTURE(url);
      CAPTURE(example.type);
      const std::string filtered =
          fmt::format(R"({{"table":"t{}","filters":{{"v":{{"eq":{}}}}}}})", i++, example.json);
      CHECK(rows_in(server.call("read_records", filtered)) == "[[" + example.json + "]]");
    }
  }
}

TEST_CASE("a database without an encoding gives its bytes") {
  const PostgresDatabase db(R"(CREATE TABLE t (v text); INSERT INTO t VALUES (E'\xff'), ('é'))",
                            "ENCODING SQL_ASCII");
  Server server(db.command());
  CHECK(rows_in(server.query("SELECT v FROM t")) == R"([[{"bad_text":"/w=="}],["é"]])");
  CHECK(server.rows("read_records", R"({"table":"t","filters":{"v":{"bad_text":"/w=="}}})") ==
        R"([[{"bad_text":"/w=="}]])");
}

TEST_CASE("params go by ? or $1, and leave the operators of jsonb alone") {
  const PostgresDatabase db(
      R"(CREATE TABLE t (id int, doc jsonb); INSERT INTO t VALUES (1, '{"a":1}'), (2, '{"b":[2]}'))");
  Server server(db.command());
  CHECK(bound(server, "SELECT ?, ?, ?, ?, ?", R"([1, 2.5, "x", true, null])") ==
        R"([[1,2.5,"x",true,null]])");
  CHECK(bound(server, "SELECT $2, $1, $2", "[1, 2]") == "[[2,1,2]]");
  CHECK(bound(server, "SELECT id FROM t WHERE id=? LIMIT ?", "[2, 1]") == "[[2]]");
  CHECK(bound(server, "SELECT id FROM t WHERE doc ? 'a'", "[]") == "[[1]]");
  CHECK(bound(server, "SELECT id FROM t WHERE doc ? ?", R"(["b"])") == "[[2]]");
  CHECK(bound(server, "SELECT id FROM t WHERE doc ? $1", R"(["b"])") == "[[2]]");
  CHECK(bound(server, "SELECT id FROM t WHERE doc ?| ? AND doc @? '$.a'", R"([["a","z"]])") ==
        "[[1]]");
  CHECK(bound(server, "SELECT id FROM t WHERE doc @> ?", R"([{"b":[2]}])") == "[[2]]");
  CHECK(bound(server, "SELECT id FROM t WHERE id = ANY(?)", "[[2, 3]]") == "[[2]]");
  CHECK(bound(server, "SELECT '?', $$?$$, /* ? */ ? || 'b' AS \"?\" -- ?", R"(["a"])") ==
        R"([["?","?","ab"]])");
  CHECK(bound(server, "SELECT ?, ?", "[1]") == Fails{"invalid", "2 placeholders"});
  CHECK(bound(server, "SELECT ?", R"(["a\u0000b"])") == Fails{"invalid", "U+0000"});
  CHECK(bound(server, "SELECT ?", R"([{"number":"1; DROP"}])") == Fails{"invalid", "not a number"});
}

TEST_CASE("a string with escapes keeps them when it goes on in the next line") {
  const PostgresDatabase db("CREATE TABLE t (id int)");
  Server server(db.command());
  const std::string literal = "E'a'\n'\\',? ; '";
  CHECK(server.rows("query", sql("SELECT " + literal)) == R"([["a',? ; "]])");
  CHECK(server.json("check_sql", sql("SELECT " + literal)).at("sql") == "SELECT " + literal);
}

TEST_CASE("filters work on every kind of column") {
  const PostgresDatabase db(std::string(kTypes) + R"(
    CREATE TABLE t (id smallint, name text, mood mood, tags text[], doc jsonb, raw json);
    INSERT INTO t VALUES (1, 'STRAßE 5%', 'sad', '{red,blue}', '{"cut":"round"}', '[2]'),
                         (2, 'Éclair', 'glad', '{green}', '[1,2]', '[1]'))");
  Server server(db.command());
  const auto ids = [&](const std::string& filters) {
    return rows_in(server.call(
        "read_records",
        R"({"table":"t","columns":["id"],"order_by":["raw"],"filters":)" + filters + "}"));
  };
  CHECK(ids("{}") == "[[2],[1]]");
  CHECK(ids(R"({"id":{"gt":1.5,"lt":99999999999}})") == "[[2]]");
  CHECK(ids(R"({"id":[1.0,70000]})") == "[[1]]");
  CHECK(ids(R"({"id":{"like":"2%"}})") == "[[2]]");
  CHECK(ids(R"({"name":{"contains":"éCL"}})") == "[[2]]");
  CHECK(ids(R"({"name":{"contains":"strasse 5%"}})") == "[[1]]");
  CHECK(ids(R"({"mood":{"gt":"so so"}})") == "[[2]]");
  CHECK(ids(R"({"mood":{"contains":"SA"}})") == "[[1]]");
  CHECK(ids(R"({"mood":"gald"})") == Fails{"invalid", R"(Did you mean "glad")"});
  CHECK(ids(R"({"tags":{"eq":["green"]}})") == "[[2]]");
  CHECK(ids(R"({"tags":{"in":[["red","blue"],[]]}})") == "[[1]]");
  CHECK(ids(R"({"tags":{"contains":"blue"}})") == "[[1]]");
  CHECK(ids(R"({"tags":["green"]})") == Fails{"invalid", R"({"eq": [...]})"});
  CHECK(ids(R"({"doc":{"eq":{"cut":"round"}}})") == "[[1]]");
  CHECK(ids(R"({"doc":"[1, 2]"})") == "[[2]]");
  CHECK(ids(R"({"raw":{"ne":[1]}})") == "[[1]]");
}

TEST_CASE("pages of records follow the key, though rows have moved") {
  const PostgresDatabase db(
      "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0), (2, 0), (3, 0); "
      "UPDATE t SET n = 0 WHERE id = 1");
  Server server(db.command());
  CHECK(server.rows("read_records", R"({"table":"t","limit":2})") == "[[1,0],[2,0]]");
  CHECK(server.rows("read_records", R"({"table":"t","order_by":["n"],"offset":2})") == "[[3,0]]");
}

TEST_CASE("a list that is too long for the result is cut") {
  const PostgresDatabase db;
  Server server(db.command({"--max-bytes", "1000"}));
  CHECK(server.query("SELECT array(SELECT generate_series(1, 1000))") ==
        Mentions{R"([[{"cut":"[1,2,3,)"});
  CHECK(server.query("SELECT FROM pg_class") == Fails{"invalid", "no columns"});
}

}  // namespace
}  // namespace rowtalk::test
