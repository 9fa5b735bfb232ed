#include <random>

#include <fmt/format.h>

#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kMixed = R"(
  CREATE TABLE t(id INTEGER PRIMARY KEY, i INTEGER, r REAL, s TEXT, b, j TEXT);
  INSERT INTO t WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n LIMIT 40)
  SELECT x, nullif(x * 7 % 11, 0), x * 5 % 13 / 2.0, x * 3 % 12, iif(x % 2, x % 9, (x % 9) || ''),
         json_array(0, 1, x % 2, x % 3) FROM n;
  CREATE INDEX by_i ON t(i);
  CREATE INDEX by_s ON t(s);
  CREATE INDEX fives ON t(r) WHERE b = 5;
  CREATE INDEX by_case ON t(CASE WHEN i = 4 AND id > 3 THEN 7 END, r);
  CREATE VIEW narrow AS SELECT * FROM t INDEXED BY fives)";

TEST_CASE("a read that differs from the last in its integers gives what it would alone") {
  const Workspace workspace(kMixed);
  Server server(workspace);
  std::mt19937 random(1);
  const auto any = [&](std::initializer_list<std::string> choices) {
    return std::data(choices)[random() % choices.size()];
  };
  const auto condition = [&] {
    return any({"id", "i", "r", "s", "b", "t.i", "i + r"}) +
           any({"=", " == ", "<", " <= ", ">", ">=", "<>", " != ", " << ", ">>", " IS "}) +
           any({"0", "1", "2", "3", "4", "5", "05", "10", "2.5", "3e0", "0x5", "-2", "2 + 1", "'5'",
                "5 COLLATE nocase", "9223372036854775807", "9223372036854775808"});
  };
  for (const bool is_analysed : {false, true}) {
    if (is_analysed) workspace.run("ANALYZE");
    for (int i = 0; i < 1000; ++i) {
      const std::string query = fmt::format(
          "SELECT id, i = 4 FROM t WHERE {} {}", condition(),
          any({"", ";", "AND " + condition(), "OR " + condition(), "AND b = 5", "AND j ->> 2",
               "AND CASE WHEN i = 4 AND id > 3 THEN 7 END = 7", "ORDER BY 2, 1 LIMIT 3",
               "UNION SELECT 99, 3 = 3 ORDER BY i = 4, 1", "AND s <> 'id = 5' -- i = 5"}));
      INFO(query);
      // With no ORDER BY, another plan would show as another order. A WITH keeps the literals.
      const std::string alone = server.query("WITH unused AS (SELECT 1) " + query);
      REQUIRE(alone == Mentions{R"({"columns":["id","i = 4"])"});
      for (int again = 0; again < 3; ++again) REQUIRE(server.query(query) == alone);
    }
  }
}

TEST_CASE("a read's own placeholders are counted as written") {
  const Workspace workspace(kMixed);
  Server server(workspace);
  for (const std::string mark : {"?", "?1", ":a", "@a", "$1"}) {
    CHECK(server.query("SELECT i FROM t WHERE id = 5 AND i <> " + mark) ==
          Fails{"invalid", "has 1 placeholder, but params has 0"});
  }
}

TEST_CASE("a partial index that a view insists on can be used") {
  const Workspace workspace(kMixed);
  CHECK(Server(workspace).rows("query", sql("SELECT count(*) FROM narrow WHERE b = 5")) == "[[2]]");
}

TEST_CASE("a kept statement follows its view, even to text in double quotes") {
  const Workspace workspace("CREATE VIEW v AS SELECT 5 AS id, 'old' AS name");
  Server server(workspace);
  const std::string bound = R"({"sql":"SELECT * FROM v WHERE id = ?","params":[5]})";
  for (int i = 0; i < 3; ++i) CHECK(server.rows("query", bound) == R"([[5,"old"]])");
  workspace.run(R"(DROP VIEW v; CREATE VIEW v AS SELECT 5 AS id, "new" AS name, 1 AS more)");
  CHECK(server.rows("query", bound) == R"([[5,"new",1]])");
  CHECK(server.rows("query", sql("SELECT * FROM v WHERE id = 5")) == R"([[5,"new",1]])");
  CHECK(server.query(R"(SELECT * FROM v WHERE "di" = 5)") == Fails{"invalid", "di"});
}

}  // namespace
}  // namespace rowtalk::test
