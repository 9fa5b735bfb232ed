#include <fstream>

#include "base/json.hpp"
#include "duckdb/duckdb_engine.hpp"
#include "duckdb_support/owner.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

struct Pets {
  DuckdbFile file{
      "CREATE TABLE pets(name TEXT, kind TEXT, query TEXT); CREATE SEQUENCE s;"
      "INSERT INTO pets VALUES ('Rex', 'dog', 'q'), ('Tom', 'cat', 'q')"};
  std::string original = file.dump();
  Server server{file.command({"--role", "admin", "--yes"})};
};

TEST_CASE_FIXTURE(Pets, "a write is refused, and the message says why") {
  for (const std::string text : {"DELETE FROM pets", "CREATE TEMP TABLE t(x INT)",
                                 "EXPLAIN ANALYZE DELETE FROM pets", "CREATE SECRET (TYPE http)"}) {
    CAPTURE(text);
    CHECK(server.query(text) == Fails{"denied", "only reads DuckDB"});
    CHECK(server.call("check_sql", sql(text)) == Fails{"denied", "only reads DuckDB"});
  }
  CHECK(server.query("WITH c AS (SELECT 1) DELETE FROM pets") == Fails{"denied"});
  CHECK(server.query("SELECT nextval('s')") == Fails{"denied", "only reads DuckDB"});
  CHECK(server.execute("DELETE FROM pets") == Fails{"denied", "only reads"});
  CHECK(server.call("create_records", R"({"table":"pets","records":[{}]})") ==
        Fails{"denied", "only reads"});
  CHECK(file.dump() == original);
}

TEST_CASE_FIXTURE(Pets, "SQL cannot reach files, load code or change a setting") {
  file.workspace().write("own.csv", "a\n1\n");
  for (const std::string text : {"FROM 'own.csv'",
                                 "FROM read_text('own.csv')",
                                 "FROM glob('*')",
                                 "FROM read_blob('data/shop.db')",
                                 "COPY pets TO 'data/out.csv'",
                                 "EXPLAIN (ANALYZE) COPY pets TO 'data/out.csv'",
                                 "EXPORT DATABASE 'data/out'",
                                 "ATTACH 'data/other.db'",
                                 "ATTACH ':memory:'",
                                 "LOAD json",
                                 "INSTALL './own.duckdb_extension'",
                                 "SELECT st_area(1)",
                                 "SET threads = 1",
                                 "SET streaming_buffer_size = '1GB'",
                                 "SET VARIABLE v = 1",
                                 "RESET memory_limit",
                                 "PRAGMA enable_profiling",
                                 "PRAGMA threads = 1",
                                 "BEGIN",
                                 "CHECKPOINT",
                                 "PREPARE p AS SELECT 1",
                                 "CALL enable_logging()",
                                 "FROM Enable_Logging()",
                                 "FROM system.main.\"enable_profiling\"()",
                                 "EXPLAIN ANALYZE FROM enable_logging()",
                                 "FROM query('SELECT 1')",
                                 "PIVOT (FROM enable_logging()) ON Success"}) {
    CAPTURE(text);
    CHECK(server.query(text) == Fails{"denied"});
  }
  CHECK(server.query("CHECKPOINT") == Fails{"denied", "Only a query"});
  CHECK(server.query("SELECT getenv('HOME')") == Fails{"invalid", "does not exist"});
  CHECK(server.rows("query", sql("FROM duckdb_secrets()")) == "[]");
  CHECK(server.rows("query",
                    sql("SELECT list(value ORDER BY name) FROM duckdb_settings() WHERE name IN ("
                        "'autoinstall_known_extensions', 'autoload_known_extensions', "
                        "'enable_external_access', "
                        "'lock_configuration', 'temp_directory')")) ==
        R"([[["false","false","false","true",""]]])");
  CHECK(file.dump() == original);
}

TEST_CASE_FIXTURE(Pets, "query runs DuckDB's own ways to read") {
  const auto rows = [&](const std::string& text) { return server.call("query", sql(text)); };
  CHECK(rows("FROM pets SELECT query LIMIT 1") == Mentions{R"([["q"]])"});
  CHECK(rows("PIVOT (SELECT kind FROM pets) ON kind;") ==
        Mentions{R"(["cat","dog"],"rows":[[1,1]])"});
  CHECK(rows("DESCRIBE pets") == Mentions{R"(["kind","VARCHAR")"});
  CHECK(rows("SUMMARIZE pets") == Mentions{R"(["name","VARCHAR","Rex","Tom")"});
  CHECK(rows("SHOW TABLES") == Mentions{R"([["pets"]])"});
  CHECK(rows("PRAGMA table_info('pets')") == Mentions{R"([1,"kind","VARCHAR")"});
  CHECK(rows("EXPLAIN FROM pets") == Mentions{"SEQ_SCAN"});
  CHECK(rows("EXPLAIN (ANALYZE, FORMAT json) FROM pets") == Mentions{"SEQ_SCAN"});
  CHECK(rows(R"(SELECT $a$;'$a$, E'\';' /* /* ; */ ; */)") == Mentions{R"([[";'","';"]])"});
}

TEST_CASE_FIXTURE(Pets, "DuckDB's SQL means the same once it is laid out") {
  const std::string text =
      "SELECT [1,2]@>[1] a,[1.0,2]<->[1.0,3] b,{k:1,l:'x'} c,struct_pack(m:=1) d,1<<2>=4 e,"
      "list_transform([1],x->x+1) f,$$a  ,b$$ g,E'\\'  ,' h,'x'\n'y' i /* a /* , */ = */ FROM pets "
      "WHERE name^@'R' AND-1=-1";
  const std::string laid_out = parse_json(server.call("check_sql", sql(text)))["sql"];
  CHECK(laid_out == Mentions{"\n  {k:1, l:'x'} c,\n"});
  CHECK(laid_out == Mentions{"/* a /* , */ = */"});
  CHECK(server.rows("query", sql(laid_out)) == server.rows("query", sql(text)));
}

TEST_CASE_FIXTURE(Pets, "an error late in a result is not taken for its end") {
  Server patient(file.command({"--max-rows", "100000", "--max-bytes", "1000000"}));
  for (int round = 0; round < 10; ++round) {  // Which thread meets it varies.
    CHECK(patient.query(
              "SELECT CASE WHEN i < 50000 THEN 1 ELSE error('late') END FROM range(60000) r(i)") ==
          Fails{"invalid", "late"});
  }
}

TEST_CASE_FIXTURE(Pets,
                  "work beyond the memory limit fails and spills nothing; a sort keeps only the "
                  "rows that fit the cap") {
  Server small(file.command(), {.environment = {"ROWTALK_DUCKDB_MEMORY=30MB"}});
  CHECK(small.query("SELECT count(DISTINCT i) FROM range(100000000) r(i)") ==
        Fails{"failed", "ROWTALK_DUCKDB_MEMORY"});
  const Json top = small.json("query", sql("FROM range(10000000) r(i) ORDER BY i % 7, i; -- all"));
  CHECK(top["rows"][199][0] == 199 * 7);
  CHECK(top["truncated"] == true);
  CHECK(file.dump() == original);
  Command typo = file.command();
  typo.environment = {"ROWTALK_DUCKDB_MEMORY=lots"};
  CHECK(run(typo).err == Mentions{"must be a size"});
}

#ifndef ROWTALK_SANITIZED  // A sanitizer keeps freed memory, and has its own operator new.
int64_t peak_kilobytes(Server& server) {
  std::ifstream file(fmt::format("/proc/{}/status", server.process().pid()));
  const std::string figures(std::istreambuf_iterator<char>(file), {});
  return std::stol(figures.substr(figures.find("VmHWM:") + 6));
}

TEST_CASE_FIXTURE(Pets, "the values that functions build are held to the memory limit too") {
  Server small(file.command(), {.environment = {"ROWTALK_DUCKDB_MEMORY=30MB"}});
  for (const char* text :
       {"SELECT repeat('x', 1000000000)", "SELECT repeat('x', 1000000 + i) FROM range(2000) r(i)",
        "SELECT length(replace(s, 'x', s)) FROM (SELECT repeat('x', 30000) s)"}) {
    CAPTURE(text);
    CHECK(small.query(text) == Fails{"failed", "ROWTALK_DUCKDB_MEMORY"});
  }
  CHECK(small.rows("query", sql("SELECT length(repeat('x', 20000000))")) == "[[20000000]]");
  CHECK(peak_kilobytes(small) < 400'000);
}

TEST_CASE_FIXTURE(Pets, "ever larger values are stopped under 1 GB, and their room comes back") {
  const auto doubling = [](const char* start) {
    return fmt::format(
        "WITH RECURSIVE d(s) AS (SELECT {} UNION ALL SELECT s || s FROM d) SELECT max(len(s)) FROM "
        "d",
        start);
  };
  std::string constants = "SELECT 1";
  for (int i = 0; i < 10; ++i) constants += fmt::format(", repeat(repeat('x', 1000), 12000{})", i);
  for (const std::string& text : std::vector<std::string>{
           doubling("'x'"), doubling("[1::BIGINT]"), constants,
           "SELECT repeat(repeat('x', 1000), 100000 + i) FROM range(2000) r(i)",
           "SELECT repeat(repeat('x', 1000), 1000 + i) FROM range(2000) r(i)",
           "SELECT length(replace(s, 'x', s)) FROM (SELECT repeat('x', 100000) s)",
           "SELECT length(string_agg(repeat('x', 1000) || i)) FROM range(10000000000) r(i)"}) {
    CAPTURE(text);
    Server fresh(file.command());
    CHECK(fresh.query(text) == Fails{"failed", "ROWTALK_DUCKDB_MEMORY"});
    CHECK(peak_kilobytes(fresh) < 950'000);
    CHECK(fresh.rows("query", sql("SELECT sum(memory_usage_bytes) < 1e7 FROM duckdb_memory()")) ==
          "[[true]]");
    CHECK(fresh.rows("query", sql("SELECT max(strlen(repeat(repeat('x', 1000), 120000 + i))) "
                                  "FROM range(3) r(i)")) == "[[120002000]]");
  }
}

TEST_CASE_FIXTURE(
    Pets, "aggregates and parsed JSON may hold more than values may, and the limit raises both") {
  CHECK(server.rows("query", sql("SELECT median(i) FROM range(20000001) r(i)")) ==
        "[[10000000.0]]");
  CHECK(server.rows("query", sql("SELECT count(DISTINCT repeat(repeat('x', 100), 100) || i) "
                                 "FROM range(60000) r(i)")) == "[[60000]]");
  CHECK(
      server.rows("query",
                  sql("SELECT sum((j ->> 0)::INT + (j ->> 1)::INT + (j ->> 2)::INT) FROM "
                      "(SELECT '[' || repeat('1,', 6000) || i || ']' j FROM range(2048) r(i))")) ==
      "[[6144]]");
  const char* large = "SELECT strlen(repeat(repeat('x', 1000), 140000 + i)) FROM range(1) r(i)";
  CHECK(server.query(large) == Fails{"failed", "ROWTALK_DUCKDB_MEMORY"});
  Server roomy(file.command(), {.environment = {"ROWTALK_DUCKDB_MEMORY=4GiB"}});
  CHECK(roomy.rows("query", sql(large)) == "[[140000000]]");
}
#endif

TEST_CASE("the engine itself refuses SQL from a role that may not read everything") {
  const DuckdbFile file("CREATE TABLE t(a INT, b INT)");
  const auto engine = duckdb::open(file.path());
  engine->set_grants({.role = "clerk", .read = {.all = true}, .hidden = {{"t", {"b"}}}});
  CHECK_THROWS_WITH(engine->check("SELECT a FROM t"), doctest::Contains("may not send SQL"));
}

}  // namespace
}  // namespace rowtalk::test
