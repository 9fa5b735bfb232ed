#include "shop.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("a write that matches nothing hints at near values, but not at what it would set") {
  const Workspace workspace(kShop);
  Server server(workspace);
  const std::string result = server.execute("UPDATE people SET name = 'mei' WHERE city = 'oslo '");
  CHECK(text_member(parse_json(result), "hint") == Mentions{": 'Oslo'"});
  CHECK(result != Mentions{"'Mei'"});
  CHECK(server.execute("UPDATE people SET city = 'Oslo' WHERE city = 'Oslo'") ==
        R"({"changed":{}})");
}

TEST_CASE("hints keep to the role and the cap") {
  const Workspace workspace(kShop);
  Server clerk(workspace, as_clerk(workspace));
  CHECK(clerk.query("SELECT 1 FROM people WHERE city = 'oslo'") == Mentions{"'Oslo'"});
  CHECK(clerk.query("SELECT 1 FROM (SELECT name AS illness FROM people) WHERE illness = 'Gout'") ==
        R"({"columns":["1"],"rows":[],"row_count":0,"truncated":false})");
  Server capped(workspace, {"--max-bytes", "300"});
  const std::string wide =
      capped.query("SELECT 1 AS " + std::string(220, 'a') + " FROM people WHERE city = 'oslo'");
  CHECK(wide.size() <= 300);
  CHECK(wide == Mentions{R"("row_count":0)"});
}

}  // namespace
}  // namespace rowtalk::test
