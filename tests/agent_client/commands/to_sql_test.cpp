#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("to-sql prints the server's formatting of the model's SQL, and nothing else") {
  const std::string query = "with a as (select 'a;b  c' as x), b as (select 2) select x from a, b";
  const Rig rig({says("Here it is:\n```sql\n" + query + "\n```\nEnjoy.")});
  const Finished finished = rig.rowtalk({"to-sql", "Which pets?"});
  const Json checked = parse_json(rig.rowtalk({"call", "check_sql", sql(query)}).out);
  CHECK(finished.out == text_member(checked, "sql") + "\n");
  CHECK(rig.rows(finished.out) == "a;b  c");
  CHECK(finished.err.empty());
  CHECK(finished.status == 0);
  CHECK(rig.requests().at(0).last() == Mentions{"note TEXT"});
  CHECK(rig.requests().at(0).body != Mentions{R"("tools")"});
}

TEST_CASE("SQL that is too long for a result is printed as it was written") {
  const std::string query = "select '" + std::string(3000, 'x') + "'";
  CHECK(Rig({says(query)}).rowtalk({"to-sql", "--max-bytes=2000", "Many x"}).out == query + "\n");
}

TEST_CASE("SQL at the end of a reply that may have broken off is not printed") {
  const Rig rig({{.body = chunk({{"content", "```sql\nDELETE FROM pets"}}) + "data: [DONE]\n\n"}});
  const Finished finished = rig.rowtalk({"to-sql", "--attempts=1", "Remove Rex"});
  CHECK(finished.out.empty());
  CHECK(finished.err == Mentions{"middle of the SQL"});
}

TEST_CASE("to-sql runs nothing, even with --yes") {
  const Rig rig({says("DELETE FROM pets WHERE name = 'Rex'")});
  const std::string before = rig.dump();
  const Finished finished = rig.rowtalk({"to-sql", "--yes", "Delete Rex"});
  CHECK(rig.dump() == before);
  rig.run(finished.out);
  CHECK(rig.pets() == "Tom;Nemo");
}

TEST_CASE("to-sql feeds each error back, for a reader too") {
  const Rig rig({says("SELECT nmae FROM pets"),
                 says("SELEC name FROM pets"),
                 {.body = chunk({{"content", "SELECT 1 FROM pets"}}, "length")},
                 says("```sql\nSELECT 1\n```\n```sql\nSELECT 2\n```"),
                 says("SELECT name FROM pets")});
  const Json json = parse_json(
      rig.rowtalk({"to-sql", "--role", "reader", "--attempts", "5", "--json", "Names?"}).out);
  CHECK(rig.rows(text_member(json, "sql")) == Rig::kAllPets);
  CHECK(integer_member(json, "attempts") == 5);
  REQUIRE(json.at("errors").size() == 4);
  CHECK(dump(json["errors"][0]) == Mentions{"nmae"});
  for (size_t i = 0; i < 4; ++i) {
    CHECK(rig.requests().at(i + 1).last().starts_with(json["errors"][i].get<std::string>()));
  }
}

TEST_CASE("after its last attempt to-sql fails with the reason, and prints no SQL") {
  const Rig rig(std::vector(4, says("SELECT nmae FROM pets")));
  const Finished finished = rig.rowtalk({"to-sql", "Names?"});
  CHECK(finished.err == Mentions{"No valid SQL after 3 attempts."});
  CHECK(finished.err == Mentions{"nmae"});
  CHECK(finished.out.empty());
  CHECK(finished.status == 1);
  CHECK(rig.rowtalk({"to-sql", "--attempts=1", "--json", "Names?"})
            .out.starts_with(R"({"sql":null,"attempts":1,"errors":[")"));
}

TEST_CASE("a question that the data cannot answer is not asked twice") {
  for (const char* reply :
       {"CANNOT: No table has salaries to SELECT 1 from.", "No table has salaries."}) {
    const Rig rig({says(reply)});
    const Finished finished = rig.rowtalk({"to-sql", "Who earns most?"});
    CHECK(finished.err == Mentions{"wrote no SQL: No table has salaries"});
    CHECK(finished.out.empty());
    CHECK(finished.status == 1);
    CHECK(rig.requests().size() == 1);
  }
}

}  // namespace
}  // namespace rowtalk::test
