#include "base/json.hpp"
#include "duckdb_support/owner.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

struct Typed {
  std::string type;
  std::string literal;
  std::string json;
  std::string neighbour;  ///< A value that must not be taken for it.
};

const std::vector<Typed> kValues = {
    {"BOOLEAN", "true", "true", "false"},
    {"TINYINT", "-128", "-128", "127"},
    {"USMALLINT", "65535", "65535", "0"},
    {"UINTEGER", "4294967295", "4294967295", "0"},
    {"UBIGINT", "18446744073709551615", R"({"number":"18446744073709551615"})",
     "18446744073709551614"},
    {"HUGEINT", "-5", "-5", "5"},
    {"HUGEINT", "'-170141183460469231731687303715884105728'",
     R"({"number":"-170141183460469231731687303715884105728"})",
     "'-170141183460469231731687303715884105727'"},
    {"UHUGEINT", "'340282366920938463463374607431768211455'",
     R"({"number":"340282366920938463463374607431768211455"})",
     "'340282366920938463463374607431768211454'"},
    {"BIGNUM", "'-1234567890123456789012345678901234567890123'",
     R"({"number":"-1234567890123456789012345678901234567890123"})",
     "'-1234567890123456789012345678901234567890124'"},
    {"BIGNUM", "256", "256", "-256"},
    {"DECIMAL(4,1)", "-0.5", "-0.5", "0.5"},
    {"DECIMAL(9,2)", "19.90", "19.90", "19.91"},
    {"DECIMAL(38,20)", "0.1", "0.10000000000000000000", "0.10000000000000000001"},
    {"DECIMAL(38,10)", "'-1234567890123456789012345678.0123456789'",
     R"({"number":"-1234567890123456789012345678.0123456789"})",
     "'-1234567890123456789012345678.0123456788'"},
    {"FLOAT", "0.1", "0.1", "0.1000001"},
    {"DOUBLE", "'0.30000000000000004'", "0.30000000000000004", "0.3"},
    {"DOUBLE", "'nan'", R"({"number":"NaN"})", "'inf'"},
    {"FLOAT", "'-inf'", R"({"number":"-Infinity"})", "'inf'"},
    {"VARCHAR", "'twelve bytes'", R"("twelve bytes")", "'twelve bytes.'"},
    {"VARCHAR", "'a' || chr(0) || 'long enough 😀'", R"("a\u0000long enough 😀")", "'a'"},
    {"BLOB", "''", R"({"blob":""})", "'a'"},
    {"BIT", "'0010111011'", R"("0010111011")", "'10111011'"},
    {"UUID", "'f47ac10b-58cc-4372-a567-0e02b2c3d479'", R"("f47ac10b-58cc-4372-a567-0e02b2c3d479")",
     "'747ac10b-58cc-4372-a567-0e02b2c3d479'"},
    {"ENUM('sad', 'glad')", "'glad'", R"("glad")", "'sad'"},
    {"JSON", R"('{"a": 1.10}')", R"("{\"a\": 1.10}")", "'1'"},
    {"DATE", "'0044-03-15 (BC)'", R"j("0044-03-15 (BC)")j", "'0044-03-15'"},
    {"DATE", "'infinity'", R"("infinity")", "'-infinity'"},
    {"TIME", "'23:59:59.999999'", R"("23:59:59.999999")", "'23:59:59'"},
    {"TIME_NS", "'01:02:03.123456789'", R"("01:02:03.123456789")", "'01:02:03.123456788'"},
    {"TIMETZ", "'01:02:03+05:30'", R"("01:02:03+05:30")", "'01:02:03+05'"},
    {"TIMESTAMP_S", "'1969-12-31 23:59:59'", R"("1969-12-31 23:59:59")", "'1970-01-01'"},
    {"TIMESTAMP_MS", "'2027-01-02 03:04:05.678'", R"("2027-01-02 03:04:05.678")", "'2027-01-02'"},
    {"TIMESTAMP_NS", "'2027-01-02 03:04:05.123456789'", R"("2027-01-02 03:04:05.123456789")",
     "'2027-01-02 03:04:05.123456788'"},
    {"TIMESTAMPTZ", "'2027-01-02 03:04:05.6+09'", R"("2027-01-01 18:04:05.6+00")",
     "'2027-01-02 03:04:05.6+00'"},
    {"INTERVAL", "'14 months 3 days -00:00:01.5'", R"("1 year 2 months 3 days -00:00:01.5")",
     "'1 day'"},
    {"INTEGER[]", "[1, NULL, 3]", "[1,null,3]", "[1, 3]"},
    {"VARCHAR[][]", "[[], ['a, b', 'NULL'], NULL]", R"([[],["a, b","NULL"],null])", "[]"},
    {"DATE[]", "[]", "[]", "['2027-01-02']"},
    {"FLOAT[2]", "[0.1, 2]", "[0.1,2.0]", "[2, 0.1]"},
    {"STRUCT(a HUGEINT, \"b c\" DATE[])", "{a: 18446744073709551616, 'b c': ['2027-01-02']}",
     R"({"a":{"number":"18446744073709551616"},"b c":["2027-01-02"]})", "{a: 1, 'b c': NULL}"},
    {"STRUCT(number VARCHAR)", "{number: '7'}", R"({"record":{"number":"7"}})", "{number: '8'}"},
    {"MAP(VARCHAR, DECIMAL(5,2))", "MAP {'a': 1.25, 'B': NULL}", R"({"a":1.25,"B":null})",
     "MAP {}"},
    {"MAP(INTEGER, BLOB)", "MAP {1: 'x'}", R"([{"key":1,"value":{"blob":"eA=="}}])",
     "MAP {2: 'x'}"},
    {"UNION(n INTEGER, s VARCHAR)", "union_value(s := '7')", R"({"s":"7"})", "union_value(n := 7)"},
    {"UNION(n TINYINT, d DATE)[]", "[union_value(n := 7::TINYINT)]", R"([{"n":7}])", "[]"},
    {"VARIANT", "[1, 2]", R"("[1, 2]")", "3"},
    {"GEOMETRY", "'POINT (1 2)'", R"j("POINT (1 2)")j", "'POINT (2 1)'"}};

TEST_CASE("every type comes back exactly, and finds its own row as a filter and as a param") {
  const DuckdbFile file;
  std::filesystem::remove(file.path());
  std::string setup = fmt::format("ATTACH '{}' (STORAGE_VERSION 'v1.5.0'); USE shop;", file.path());
  for (size_t i = 0; i < kValues.size(); ++i) {
    setup += fmt::format(
        "CREATE TABLE t{0}(v {1}); INSERT INTO t{0} VALUES (({3})::{1}), (NULL), (({2})::{1});", i,
        kValues[i].type, kValues[i].literal, kValues[i].neighbour);
  }
  Owner(":memory:").run(setup);
  Server server(file.command(), {.environment = {"TZ=America/Lima"}});
  for (size_t i = 0; i < kValues.size(); ++i) {
    const std::string& json = kValues[i].json;
    const std::string& type = kValues[i].type;
    CAPTURE(type);
    const Mentions only_it{R"({"columns":["v"],"rows":[[)" + json + "]],"};
    const std::string table = fmt::format(R"({{"table":"t{}")", i);
    CHECK(server.call("read_records", table + '}') == Mentions{",[null],[" + json + "]]"});
    CHECK(server.call("read_records", fmt::format(R"({},"filters":{{"v":{{"eq":{}}}}}}})", table,
                                                  json)) == only_it);
    CHECK(server.call("read_records", fmt::format(R"({0},"filters":{{"v":{{"in":[{1},{1}]}}}}}})",
                                                  table, json)) == only_it);
    if (type == "VARIANT") continue;  // Its text is not its value.
    CHECK(server.call("query", fmt::format(R"({{"sql":"FROM t{} WHERE v = ?","params":[{}]}})", i,
                                           json)) == only_it);
  }
  CHECK(server.call("describe_schema") == Mentions{"v UNION(n INTEGER, s VARCHAR)) 3 rows"});
}

TEST_CASE("the extremes of every type that DuckDB has can be read") {
  const DuckdbFile file;
  Server server(file.command({"--max-bytes", "200000"}));
  CHECK(server.json("query", sql("FROM test_all_types()"))["row_count"] == 3);
}

TEST_CASE("nested values keep to their rows across chunks") {
  const DuckdbFile file(
      "CREATE TABLE t AS SELECT i, range(i % 3) l, [i, -i]::BIGINT[2] a, {s: nullif(i % 2, 0)} s "
      "FROM range(5000) r(i)");
  Server server(file.command({"--max-rows", "5000", "--max-bytes", "1000000"}));
  Json expected;
  for (int i = 1; i < 5000; i += 2) {
    const Json list = i % 3 == 0 ? Json::array() : parse_json(i % 3 == 1 ? "[0]" : "[0,1]");
    expected.push_back({i, list, {i, -i}, {{"s", 1}}});
  }
  CHECK(server.json("query", sql("FROM t WHERE i % 2 = 1"))["rows"] == expected);
}

TEST_CASE("a param is neither rounded nor turned into something else") {
  const DuckdbFile file(
      "CREATE TABLE t(n INT, d DECIMAL(5,2), zip TEXT, l INT[], s STRUCT(a INT, b INT));"
      "INSERT INTO t VALUES (2, 1.01, '01234', [2], {a: 1, b: NULL}), (0, 0, 'none', [], NULL)");
  Server server(file.command());
  const auto count = [&](const std::string& filters) {
    return server.call("read_records", R"({"table":"t","filters":)" + filters + '}');
  };
  for (const std::string none : {R"({"n":1.5})", R"({"n":"1.5"})", R"({"d":1.005})",
                                 R"({"zip":1234})", R"({"d":1e-30})", R"({"n":{"gt":1e30}})"}) {
    CAPTURE(none);
    CHECK(count(none) == Mentions{R"("row_count":0)"});
  }
  CHECK(count(R"({"n":{"gt":1.5},"s":{"eq":{"B":null,"a":1}}})") == Mentions{R"("row_count":1)"});
  CHECK(count(R"({"l":{"eq":[1.5]}})") == Fails{"invalid", "round"});
  CHECK(count(R"({"l":{"eq":["x"]}})") == Fails{"invalid", "does not fit"});
  CHECK(count(R"({"s":{"eq":{"a":1}}})") == Fails{"invalid", "fields a, b"});
  CHECK(count(R"({"s":{"eq":{"a":1,"A":1}}})") == Fails{"invalid", "fields a, b"});
  CHECK(count(R"({"zip":{"bad_text":"6Q=="}})") == Fails{"invalid", "UTF-8"});
  CHECK(count(R"({"d":{"number":"0.123456789012345678901234567890123456789"}})") ==
        Fails{"invalid", "38 digits"});

  const auto rows = [&](const std::string& text, const std::string& params) {
    return server.call("query", dump({{"sql", text}, {"params", params}}));
  };
  CHECK(rows("SELECT ?, ?, ?, ?", R"([1.5, [1, 2.5], ["a", null], true])") ==
        Mentions{R"([[1.5,[1.0,2.5],["a",null],true]])"});
  CHECK(rows("SELECT round(d, $2) FROM t WHERE list_contains($1, n) LIMIT $2", "[[2, 3], 1]") ==
        Mentions{"[[1.0]]"});
  CHECK(rows("SELECT ?", R"([[1, "a"]])") == Fails{"invalid", "give its placeholder a type"});
  CHECK(rows("SELECT ?::STRUCT(a INT[])", R"([{"a":[1]}])") == Mentions{R"([[{"a":[1]}]])"});
}

}  // namespace
}  // namespace rowtalk::test
