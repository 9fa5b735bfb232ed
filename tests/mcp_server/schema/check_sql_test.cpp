#include <random>

#include "shop.hpp"

namespace rowtalk::test {
namespace {

std::string check(Server& server, const std::string& text) {
  return server.call("check_sql", sql(text));
}

std::string formatted(Server& server, const std::string& text) {
  return server.json("check_sql", sql(text))["sql"];
}

TEST_CASE("check_sql tells reads, writes and schema changes apart, and runs none") {
  const Workspace workspace(kShop);
  const std::string before = workspace.dump();
  Server server(workspace, {"--role", "reader"});
  for (const auto& [text, kind] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT name FROM people WHERE id = ?", "read"},
           {"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n",
            "read"},
           {"PRAGMA table_info(people)", "read"},
           {"WITH c AS (SELECT 1) DELETE FROM orders", "write"},
           {"BEGIN; SELECT 1; UPDATE people SET city = 'a;b'; COMMIT", "write"},
           {"DROP TABLE orders", "schema"},
           {"ALTER TABLE people ADD age; UPDATE people SET age = 1", "schema"},
           {"CREATE TABLE t(a); INSERT INTO t SELECT id FROM orders", "schema"}}) {
    CHECK(check(server, text) == Mentions{R"("kind":")" + kind});
  }
  CHECK(workspace.dump() == before);
}

TEST_CASE("check_sql gives the fix, by the schema as it is now") {
  const Workspace workspace(kShop);
  Server server(workspace);
  CHECK(check(server, "SELECT nmae FROM people") == Fails{"invalid", R"(Did you mean "name")"});
  CHECK(check(server, "DELETE FROM ordres") == Fails{"invalid", R"(Did you mean "orders")"});
  CHECK(check(server, "CREATE TABLE t(size); SELECT siez FROM t") ==
        Fails{"invalid", "Statement 2"});
  CHECK(check(server, "CREATE TABLE people(a)") == Fails{"invalid", "already exists"});
  CHECK(check(server, "DROP TABLE orders; SELECT * FROM orders") ==
        Fails{"invalid", "no such table"});
  CHECK(check(server, " -- nothing") == Fails{"invalid", "empty"});
  workspace.run("DROP TABLE orders");
  CHECK(check(server, "SELECT * FROM orders") == Fails{"invalid", "no such table"});
}

TEST_CASE("check_sql keeps to the guard and the role") {
  const Workspace workspace(kShop);
  Server server(workspace);
  for (const char* text : {"ATTACH 'other.db' AS o", "VACUUM", "PRAGMA case_sensitive_like = ON",
                           "SELECT load_extension('x')", "CREATE TABLE t(a); ROLLBACK"}) {
    CHECK(check(server, text) == Fails{"denied", "not allowed"});
  }
  CHECK(server.rows("query", sql("SELECT 'a' LIKE 'A'")) == "[[1]]");

  Server clerk(workspace, as_clerk(workspace));
  CHECK(check(clerk, "SELECT * FROM people") == Mentions{R"("kind":"read")"});
  CHECK(check(clerk, "SELECT illness FROM people") == Fails{"denied", "hidden"});
  CHECK(check(clerk, "SELECT ilness FROM people") != Mentions{"illness"});
  CHECK(check(clerk, "SELECT * FROM salary") != Mentions{"salaries"});
  CHECK(check(clerk, "UPDATE salaries SET amont = 1") == Fails{"denied", "record tool"});
}

TEST_CASE("SQL is laid out a clause a line, or not repeated if the cap would cut it") {
  const Workspace workspace(kShop);
  Server server(workspace, {"--max-bytes", "400"});
  CHECK(formatted(server,
                  "SELECT name,city FROM people WHERE id BETWEEN 1 AND 2 AND id IN (SELECT buyer "
                  "FROM orders WHERE total>=5)") ==
        "SELECT name, city\nFROM people\nWHERE id BETWEEN 1 AND 2\n  AND id IN (\n    SELECT "
        "buyer\n    FROM orders\n    WHERE total >= 5\n  )");
  CHECK(check(server, "SELECT '" + std::string(500, 'x') + "'") ==
        Mentions{R"({"kind":"read","truncated":true)"});
}

TEST_CASE("formatting changes only the space between tokens") {
  const std::vector<std::string> values = {
      "'a  FROM b'", "'it''s;\n -- x'", "x'00ff'",   "1.5e-3", ".5",
      "0x1F",        "\"a  (b\"",       "[where ,]", "NULL",   "'/* é */'"};
  const std::vector<std::string> operators = {
      "+", "*", "||", "<=", "<>", "!=", "==", ">>", ">", "AND", "OR"};
  const std::vector<std::string> comments = {"/* it's  ,( */", "-- where  'x\n", "/**/"};
  const Workspace workspace(R"(CREATE TABLE t("a  (b", "where ,"); INSERT INTO t VALUES (1, 2))");
  Server server(workspace);
  std::mt19937 random(4);
  const auto pick = [&](const std::vector<std::string>& from) {
    return from[random() % from.size()];
  };
  for (int round = 0; round < 300; ++round) {
    std::vector<std::string> tokens;
    const auto add = [&](std::initializer_list<std::string> more) {
      for (const std::string& token : more) {
        tokens.push_back(token);
        if (random() % 8 == 0) tokens.push_back(pick(comments));
      }
    };
    add({"SELECT", pick(values)});
    for (auto left = random() % 12; left > 0; --left) {
      add({random() % 3 == 0 ? "," : pick(operators)});
      random() % 4 == 0 ? add({"(", "SELECT", pick(values), ")"}) : add({pick(values)});
    }
    add({"FROM", "t", "WHERE", "1", "OR", pick(values), pick(operators), pick(values)});
    std::string text;
    for (const std::string& token : tokens) {
      const bool is_symbol = token.find_first_not_of("+|<>=!,()") == std::string::npos;
      if (is_symbol && random() % 2 == 0) text.pop_back();
      text += token + pick({" ", "\n", "\t"});
      if (text.ends_with("x\n ") || !text.ends_with(' ')) text += ' ';
    }

    CAPTURE(text);
    const std::string result = formatted(server, text);
    std::string_view rest = result;
    for (std::string_view token : tokens) {
      rest.remove_prefix(rest.find_first_not_of(" \n"));
      if (token.ends_with('\n') && rest.size() < token.size()) token.remove_suffix(1);
      REQUIRE(rest.substr(0, token.size()) == token);
      rest.remove_prefix(token.size());
    }
    CHECK(rest.empty());
    CHECK(server.rows("query", sql(result)) == server.rows("query", sql(text)));
  }
}

TEST_CASE("check_sql does not run the query of a CREATE TABLE AS, or pass what query refuses") {
  const Workspace workspace;
  Server server(workspace);
  CHECK(server.call(
            "check_sql",
            sql("CREATE TABLE t AS WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) "
                "SELECT max(x) AS m FROM c -- endless\n; SELECT m FROM t")) ==
        Mentions{R"("kind":"schema")"});
  CHECK(server.call("check_sql", sql("SELECT 1; SELECT 2")) == Fails{"invalid", "one statement"});
}

}  // namespace
}  // namespace rowtalk::test
