#include "shop.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("a large schema gives the relevant tables in full and the rest by name") {
  const Workspace workspace(filler_tables() + kShop);
  Server server(workspace);
  const std::string found = search(server, "How many ordrs has each person placed?");
  for (const char* part : {"\norders(", "\npeople(", " zq399", " salaries"})
    CHECK(found == Mentions{part});
  CHECK(found != Mentions{"wx REAL"});
  CHECK(search(server, "xylophone") == Mentions{"Nothing matches"});
  for (const size_t cap : {300U, 1000U, 4000U}) {
    Server capped(workspace, {"--max-bytes", std::to_string(cap)});
    CHECK(capped.call("describe_schema").size() <= cap);
    CHECK(search(capped, "orders").size() <= cap);
    CHECK(search(capped, "orders") == Mentions{"\norders(id"});
  }
}

TEST_CASE("search adds the tables between, by column names where no key is declared") {
  const Workspace workspace(filler_tables() + R"(
    CREATE TABLE students(id, born); CREATE TABLE enrolments(student_id, cid);
    CREATE TABLE classes(cid, TeacherId); CREATE TABLE Teacher(TeacherId, hired))");
  Server server(workspace);
  const std::string found = search(server, "students of each teacher");
  for (const char* join : {"student_id: likely joins students.id", "cid: likely joins classes.cid",
                           "TeacherId: likely joins Teacher.TeacherId"}) {
    CHECK(found == Mentions{join});
  }
}

TEST_CASE("a value that the sample missed is looked for in the table") {
  const Workspace workspace("CREATE TABLE t(who);" + numbers_to(11'000) +
                            "INSERT INTO t SELECT iif(i = 210, 'Zebulon', 'n' || i) FROM n");
  Server server(workspace);
  CHECK(search(server, "zebulon") == Mentions{"t.who = 'Zebulon'"});
}

}  // namespace
}  // namespace rowtalk::test
