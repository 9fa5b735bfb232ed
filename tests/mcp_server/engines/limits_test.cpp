#include "base/json.hpp"
#include "base/text.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

const std::string kEndlessNumbers =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";
const Host kLittleDisk = {.environment = {"ROWTALK_SQLITE_DISK_MIB=8"}};

TEST_CASE("the timeout stops SQL that builds large values without a loop") {
  const Workspace workspace;
  Server server(workspace, {"--timeout", "0.01"});
  std::string sum = "SELECT 0";
  for (int i = 0; i < 50; ++i) sum += " + length(randomblob(10000000))";
  CHECK(server.query(sum) == Fails{"timeout"});
}

TEST_CASE("temporary files are limited, and give their space back") {
  const Workspace workspace;
  Server server(workspace, {}, kLittleDisk);
  const std::string rows = kEndlessNumbers + "SELECT i, hex(zeroblob(5000)) AS v FROM n";
  for (const std::string& endless :
       {rows + " ORDER BY -i", rows + " UNION SELECT 0, '' ORDER BY 2"}) {
    CAPTURE(endless);
    CHECK(server.query(endless) == Fails{"failed", "temporary files are over the limit of 8 MiB"});
  }
  const std::string fits =
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 500) "
      "SELECT i, hex(zeroblob(5000)) FROM n ORDER BY -i";
  for (int i = 0; i < 3; ++i) CHECK(server.json("query", sql(fits))["rows"][0][0] == 500);
}

TEST_CASE("one change may add only so much to a database, however large that is") {
  const Workspace workspace("PRAGMA journal_mode = WAL; CREATE TABLE t(x)");
  Server server(workspace, {}, kLittleDisk);
  CHECK(server.execute(kEndlessNumbers + "INSERT INTO t SELECT zeroblob(100000) FROM n") ==
        Fails{"failed", "limit of 8 MiB"});
  for (int i = 0; i < 2; ++i)
    server.json("execute", sql("INSERT INTO t VALUES (zeroblob(5000000))"));
  CHECK(workspace.rows("SELECT count(*) FROM t") == "2");

  Command typo = server_command(workspace);
  typo.environment = {"ROWTALK_SQLITE_DISK_MIB=8GB"};
  CHECK(run(typo).err == Mentions{"must be a number of MiB"});
}

TEST_CASE("SQL that would overflow the stack is refused, and deep SQL of a usual kind runs") {
  const Workspace workspace("CREATE TABLE t(x); INSERT INTO t VALUES (0)");
  Server server(workspace, {"--role", "admin", "--yes"});
  const auto repeated = [](int times, const std::string& text) {
    return join(std::vector(static_cast<size_t>(times), text), "");
  };
  const auto chain = [&](int links, int additions) {
    std::string text = "WITH c0 AS (SELECT x FROM t)";
    for (int i = 0; i < links; ++i)
      text += fmt::format(",c{} AS (SELECT x{} x FROM c{})", i + 1, repeated(additions, "+1"), i);
    return fmt::format("{} SELECT x FROM c{}", text, links);
  };
  for (const auto& [links, additions] : {std::pair(30, 900), {200, 100}, {30'000, 0}}) {
    CHECK(server.query(chain(links, additions)) == Fails{"invalid", "nested too deep"});
  }
  CHECK(server.rows("query", sql(chain(300, 1))) == "[[300]]");
  CHECK(server.rows("query", sql(chain(1, 990))) == "[[990]]");
  CHECK(server.rows("query", sql("SELECT 1" + repeated(499, " UNION SELECT 1"))) == "[[1]]");
  CHECK(server.execute("CREATE VIEW v AS SELECT x" + repeated(1500, "+1") + " FROM t") ==
        Fails{"invalid", "maximum depth 1000"});
}

TEST_CASE("SQL that only some versions of SQLite take either works or is explained") {
  const Workspace workspace("CREATE TABLE t(x); INSERT INTO t VALUES (NULL), (1), (2)");
  Server server(workspace, {"--role", "admin", "--yes"});
  const std::string limited = server.execute("DELETE FROM t ORDER BY x DESC LIMIT 1");
  CHECK((limited == Mentions{R"("deleted":1)"} || limited == Fails{"invalid", "WHERE id IN"}));
  const std::string altered = server.execute("ALTER TABLE t ALTER x SET NOT NULL");
  CHECK((altered == Fails{"invalid", "Existing rows"} || altered == Fails{"invalid", "syntax"}));

  workspace.run(
      "PRAGMA writable_schema = ON;"
      "INSERT INTO sqlite_schema VALUES ('view', 'v', 'v', 0, 'CREATE VIEW v FROM THE FUTURE')");
  CHECK(run(server_command(workspace)).err == Mentions{"newer syntax"});
}

TEST_CASE("JSON of too many values is refused") {
  const Workspace workspace;
  Server server(workspace);
  std::string params = "[";
  for (int i = 0; i < 4'000'000; ++i) params += "0,";
  CHECK(server.call("query", R"({"sql":"SELECT 1","params":")" + params + R"(0]"})") ==
        Fails{"invalid", "more than 4000000 values"});
}

}  // namespace
}  // namespace rowtalk::test
