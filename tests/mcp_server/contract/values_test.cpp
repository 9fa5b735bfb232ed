#include <bit>
#include <cmath>
#include <random>

#include "subject.hpp"

namespace rowtalk::test {
namespace {

struct Exact {
  std::string column;
  std::string json;
  std::string literal;
};

constexpr const char* kThings =
    "CREATE TABLE things(id INTEGER PRIMARY KEY, t TEXT, n BIGINT, r DOUBLE PRECISION, b BYTEA);";

std::vector<Exact> exact_values(Brand brand) {
  const auto of = [&](const char* sqlite, const char* postgres, const char* duckdb) {
    return std::array{sqlite, postgres, duckdb}.at(static_cast<size_t>(brand));
  };
  return {{"t", R"("123")", "'123'"},
          {"t", R"("null")", "'null'"},
          {"t", R"("")", "''"},
          {"t", R"("a\\b\n\"'é😀")", "'a\\b\n\"''é😀'"},
          {"t", R"("2027-01-02 03:04:05+09:00")", "'2027-01-02 03:04:05+09:00'"},
          {"n", "9007199254740991", "9007199254740991"},
          {"n", R"({"number":"9007199254740992"})", "9007199254740992"},
          {"n", R"({"number":"9007199254740993"})", "9007199254740993"},
          {"n", R"({"number":"-9223372036854775808"})", "-9223372036854775808"},
          {"r", "0.0", "0.0"},
          {"r", "0.1", "0.1"},
          {"r", "300.0", "300.0"},
          {"r", "1e+20", "1e20"},
          {"r", R"({"number":"-Infinity"})", of("-9e999", "'-Infinity'", "'-Infinity'")},
          {"b", R"({"blob":"AP8Q"})", of("x'00ff10'", R"('\x00ff10')", R"('\x00\xff\x10')")},
          {"b", R"({"blob":""})", of("x''", "''", "''")}};
}

TEST_CASE("a stored value comes back exactly, and finds its own row alone") {
  const Subject subject(each_engine(), kThings);
  const std::vector<Exact> values = exact_values(subject.brand);
  std::string inserts;
  for (size_t id = 0; const Exact& each : values) {
    inserts +=
        fmt::format("INSERT INTO things(id, {}) VALUES ({}, {});", each.column, id++, each.literal);
  }
  subject.run(inserts);
  Server server(subject.command(), {.environment = {"TZ=America/Lima", "LC_ALL=de_DE.UTF-8"}});
  for (size_t id = 0; const Exact& each : values) {
    const Mentions row{fmt::format(R"("rows":[[{},{}]])", id++, each.json)};
    CHECK(server.call(
              "read_records",
              fmt::format(R"({{"table":"things","columns":["id","{0}"],"filters":{{"{0}":{1}}}}})",
                          each.column, each.json)) == row);
    CHECK(server.call(
              "query",
              fmt::format(R"({{"sql":"SELECT id, {0} FROM things WHERE {0} = ?","params":[{1}]}})",
                          each.column, each.json)) == row);
  }
  CHECK(server.call("read_records", R"({"table":"things","filters":{"n":9007199254740993}})") ==
        Fails{"invalid", R"({"number":"9007199254740993"})"});
}

TEST_CASE("a value is stored exactly, and comes back after a delete is undone") {
  const Subject subject(each_engine_that_writes(), kThings);
  Server server(subject.command({"--yes"}));
  for (size_t id = 0; const Exact& each : exact_values(subject.brand)) {
    CHECK(server.call("create_records",
                      fmt::format(R"({{"table":"things","records":[{{"id":{},"{}":{}}}]}})", ++id,
                                  each.column, each.json)) == Mentions{',' + each.json});
    CHECK(subject.rows(fmt::format("SELECT id FROM things WHERE {} = {}", each.column,
                                   each.literal)) == std::to_string(id));
  }
  const std::string full = subject.dump();
  server.undo(server.json("execute", sql("DELETE FROM things"))["change"]);
  CHECK(subject.dump() == full);
}

TEST_CASE("random reals come back bit for bit") {
  const Subject subject(each_engine(), "");
  std::mt19937_64 random(3);
  Json reals;
  std::string select = "SELECT 0";
  while (reals.size() < 300) {
    const double any = std::bit_cast<double>(random());
    const double real =
        reals.size() % 2 == 0 ? any : static_cast<double>(random() >> (8 + random() % 56)) / 200;
    if (!std::isfinite(real)) continue;
    reals.push_back(real);
    select += ", CAST(? AS DOUBLE PRECISION) AS r";
  }
  const std::string arguments = dump({{"sql", select}, {"params", reals}});
  reals.insert(reals.begin(), 0);
  CHECK(Server(subject.command()).rows("query", arguments) == '[' + dump(reals) + ']');
}

TEST_CASE("a program can ask for exact decimals to be told from reals") {
  const Subject subject(each_engine(), kThings);
  if (subject.brand == Brand::sqlite) return;  // It has none.
  Wire wire(subject.command({"--yes"}));
  wire.ask(initialize("2025-11-25"));
  const auto check = [&](const char* tool, const std::string& before, Json meta) {
    Json params = call_params(
        tool, before + " 1.10::DECIMAL(3, 2), 1.5::DOUBLE PRECISION, ARRAY[0.1::DECIMAL(2, 1)]");
    CHECK(text_of(wire.ask(request(1, "tools/call", params))) == Mentions{"[[1.10,1.5,[0.1]]]"});
    meta["rowtalk/tagDecimals"] = 1;
    params["_meta"] = meta;
    CHECK(text_of(wire.ask(request(2, "tools/call", params))) ==
          Mentions{R"([[{"number":"1.10"},1.5,[{"number":"0.1"}]]])"});
  };
  check("query", "SELECT", {});
  check("query", "SELECT", {{"rowtalk/whole", 1}});
  if (subject.brand == Brand::postgres) {
    check("execute", "INSERT INTO things(id) SELECT count(*) FROM things RETURNING", {});
  }
}

}  // namespace
}  // namespace rowtalk::test
