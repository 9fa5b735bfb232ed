#include "agent/sql_in_text.hpp"

#include <fmt/ranges.h>

#include "support/checks.hpp"

namespace rowtalk::agent {
namespace {

std::string found_in(std::string_view text) {
  return fmt::format("{}", fmt::join(sql_in_text(text), " | "));
}

TEST_CASE("SQL comes out of fences and prose whole") {
  for (const std::string sql : {
           "SELECT * FROM t WHERE a = 'a;b';",
           "SELECT 'it''s ```; fine', \"odd;name\" FROM t;",
           "WITH a AS (SELECT 1),\n\nb(x) AS (\nSELECT 2)\nSELECT * FROM a, b;",
           "with recursive n(i) as (select 1) select * from n",
           "DELETE FROM t -- don't; ever\n\nWHERE id = 1",
           "UPDATE \"my table\" SET note = 'One.\nThis is text.'\nWHERE id = 1",
           "INSERT INTO t VALUES (1);\n-- And then\nDELETE FROM u WHERE id = 2;",
           "CREATE TRIGGER g AFTER INSERT ON t BEGIN DELETE FROM u; SELECT 1; END;",
           "BEGIN;\nDROP TABLE t;\nCOMMIT;",
           "INSERT INTO t VALUES ('Steps:\nDELETE FROM u')",
       }) {
    for (const char* frame : {
             "{}",
             "```sql\n{}\n```",
             "Here's how:\r\n```SQLite\r\n{}\r\n```\r\nIt's done; enjoy.",
             "```\n{}\n```\nIt gives:\n```text\nO'Brien\n```",
             "Sure: ```sql {}``` That's it.",
             "````sql\n{}",
             "With a SELECT statement, or an UPDATE, it's easy:\n\n{}\n\nThis does what's asked.",
             "Select the rows like this:\n{}\nDelete from the list what you don't need.",
             "Run `{}` and you're done.",
         }) {
      CHECK(found_in(fmt::format(fmt::runtime(frame), sql)) == sql);
    }
  }
  CHECK(found_in("SELECT the user's name with:\nSELECT a FROM t") == "SELECT a FROM t");
  CHECK(found_in("The query is SELECT a FROM t.") == "SELECT a FROM t");
  CHECK(found_in("Use SELECT a FROM t; it's quick.") == "SELECT a FROM t;");
}

TEST_CASE("a condition is never taken for prose") {
  CHECK(found_in("DELETE FROM t\n\nWhere id = 1.") == "DELETE FROM t\n\nWhere id = 1");
}

TEST_CASE("a statement that the model warns of, or leaves unfinished, is not its answer") {
  CHECK(found_in("Not `DELETE FROM t`, which removes all. Use `DELETE FROM t WHERE id=1`.") ==
        "DELETE FROM t | DELETE FROM t WHERE id=1");
  CHECK(found_in("DELETE FROM t\nThis limits it to one:\nWHERE id=1;") ==
        "DELETE FROM t | WHERE id=1;");
  CHECK(found_in("```sql\nSELECT 1 AS [it's]\n```\nThat's it") == "SELECT 1 AS [it's]");
  CHECK(disowns_sql("I cannot answer: there is no weather data. You could run "));
  CHECK(disowns_sql("Do not run `"));
  CHECK_FALSE(disowns_sql("We don't use the view, as it can't be filtered:\n```sql\n"));
}

TEST_CASE("no SQL, and several blocks of it, are told apart from one") {
  CHECK(found_in("With this schema I can't select a salary. Update me if that changes.").empty());
  CHECK(found_in("```sql\n```").empty());
  CHECK(found_in("DELETE FROM a;\nThen:\nDELETE FROM b;") == "DELETE FROM a; | DELETE FROM b;");
  CHECK(found_in("SELECT a FROM t;\nHere `SELECT a` reads.\nSELECT only reads.") ==
        "SELECT a FROM t;");
  CHECK(found_in("```sql\nSELECT 1\n``` or ```sql\nSELECT 2\n```") == "SELECT 1 | SELECT 2");
  CHECK(found_in("```sql\nSELECT 1\n``` so ```sql\nSELECT 1\n```") == "SELECT 1");
}

}  // namespace
}  // namespace rowtalk::agent
