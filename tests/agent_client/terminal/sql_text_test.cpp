#include "terminal/sql_text.hpp"

#include "shown.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using namespace terminal;

TEST_CASE("SQL that is too wide breaks before its outer clauses") {
  constexpr const char* kSql = "select a from t left join u on 1 where b in (select 'x from y')";
  CHECK(highlight_sql(kSql, 80).size() == 1);
  Lines lines = highlight_sql(kSql, 40);
  for (Line& line : lines) line.trim_end();
  CHECK(shown(lines) == "\nselect a\nfrom t\nleft join u on 1\nwhere b in (select 'x from y')\n");
}

TEST_CASE("a semicolon ends SQL only where it ends the last statement") {
  for (const char* sql :
       {"SELECT 'a;", "SELECT (1;", "SELECT a,", "SELECT 1 /* ;", "SELECT $x$;",
        "BEGIN; DELETE FROM t;",
        "CREATE TRIGGER t AFTER INSERT ON u BEGIN SELECT CASE WHEN 1 THEN 2 END;"}) {
    CHECK_MESSAGE(end_of_sql(sql) == SqlEnd::open, std::string(sql));
  }
  for (const char* sql : {"SELECT 'it''s'; -- (", "BEGIN; DELETE FROM t; COMMIT;", "SELECT $1;",
                          "CREATE TRIGGER t AFTER INSERT ON u BEGIN SELECT 1; END;"}) {
    CHECK_MESSAGE(end_of_sql(sql) == SqlEnd::semicolon, std::string(sql));
  }
  CHECK(end_of_sql("SELECT 1 -- ;") == SqlEnd::bare);
  CHECK(split_sql("SELECT ';';; -- x\nSELECT 2 ; /* */") ==
        std::vector<std::string_view>{"SELECT ';'", "SELECT 2"});
}

TEST_CASE("requests in English do not read as SQL") {
  for (const char* text : {"delete the old orders", "show me sales", "update the price of tea",
                           "create a table", "explain this"}) {
    CHECK_MESSAGE(!reads_as_sql(text), std::string(text));
  }
  for (const char* text :
       {"delete from t", "select *", "update t set", "UPDATE t", "with a as ("}) {
    CHECK_MESSAGE(reads_as_sql(text), std::string(text));
  }
}

}  // namespace
}  // namespace rowtalk::test
