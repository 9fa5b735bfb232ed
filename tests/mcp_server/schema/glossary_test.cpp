#include "shop.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kGlossary = R"([databases.main]
rules = ["Leave free orders out.", "Round salaries down.", "Never list illness.", "Use euros."]
terms = { GMV = "the sum of orders.total", wage = "salaries.amount" }
notes = { "orders.placed" = "day of checkout", people.illness = "as diagnosed", salaries = "gross" }
examples = [{ question = "Biggest spenders", sql = "SELECT buyer FROM orders ORDER BY total DESC" },
            { question = "Top grades", sql = "SELECT grade FROM salaries" }]
)";

TEST_CASE("the glossary is given where it is relevant, with the tables that it names") {
  const Workspace workspace(kShop + filler_tables());
  Server server(workspace, {"--config", workspace.write("c.toml", kGlossary)});
  const std::string found = search(server, "What is our gmv?");
  for (const char* part :
       {"Term: GMV = the sum", "\norders(", "note: day of checkout", "free orders", "euros"}) {
    CHECK(found == Mentions{part});
  }
  for (const char* part : {"wage", "Round", "Example"}) CHECK(found != Mentions{part});
  CHECK(search(server, "checkouts") == Mentions{"\norders("});
  CHECK(search(server, "the biggest spender") == Mentions{"Biggest spenders\nSELECT buyer"});
  CHECK(server.call("describe_schema") == Mentions{"Term: wage"});
}

TEST_CASE("a role is not given entries on what it cannot see") {
  const Workspace workspace(kShop);
  Server clerk(workspace, as_clerk(workspace, kGlossary));
  const std::string seen = clerk.call("describe_schema") + search(clerk, "wage top grades");
  CHECK(seen == Mentions{"GMV"});
  for (const char* kept : {"salaries", "illness", "diagnosed", "gross", "grade"})
    CHECK(seen != Mentions{kept});
}

TEST_CASE("a mistake in the glossary stops the server, with its line and the fix") {
  const Workspace workspace(kShop);
  for (const auto& [line, fix] : std::vector<std::pair<std::string, std::string>>{
           {R"(notes = { "orders.totl" = "x" })", R"(Did you mean "total")"},
           {R"(terms = ["x"])", "Write it as terms"},
           {R"(rules = [1])", "Expected text"},
           {R"(examples = [{ question = "q" }])", "Write it as examples"},
           {R"(examples = [{ question = "q", sql = "SELECT nmae FROM people" }])",
            R"(Did you mean "name")"}}) {
    const Finished end = run(server_command(
        workspace, {"--config", workspace.write("c.toml", "[databases.main]\n" + line)}));
    CHECK(end.status == 2);
    CHECK(end.err == Mentions{"c.toml:2: "});
    CHECK(end.err == Mentions{fix});
  }
}

TEST_CASE("the example config fits the demo database") {
  const Workspace workspace(read_text_file(source_file("data/demo.sql")));
  Server server(workspace, {"--config", source_file("data/example.toml"), "--role", "support"});
  const std::string found = search(server, "revenue by month");
  CHECK(found == Mentions{"Example: Revenue by month"});
  CHECK(found != Mentions{"phone"});
}

}  // namespace
}  // namespace rowtalk::test
