#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("a blob is cut too, and what cannot be cut to fit is refused") {
  const Workspace workspace;
  Server server(workspace, {"--max-bytes", "1000"});
  CHECK(server.json("query", sql("SELECT zeroblob(5e6)"))["rows"][0][0]["bytes"] == 5'000'000);
  CHECK(server.query("SELECT 1 AS " + std::string(1000, 'c')) == Fails{"invalid", "fewer columns"});
  CHECK(server.query("SELECT zeroblob(5e8) || 'x'") == Fails{"invalid", "128 MiB"});
}

TEST_CASE("a table too wide for the cap leaves room for the others") {
  std::string columns = "id";
  for (int i = 0; i < 900; ++i) columns += fmt::format(", column_number_{} TEXT", i);
  const Workspace workspace("CREATE TABLE wide(" + columns + "); CREATE TABLE small(x)");
  const std::string text = Server(workspace).call("describe_schema");
  CHECK(text.size() <= 16000);
  CHECK(text == Mentions{"(cut: "});
  CHECK(text == Mentions{"small(x"});
}

TEST_CASE("a schema of 500 tables stays within the cap, and can be searched") {
  std::string setup = "BEGIN;";
  for (int i = 0; i < 500; ++i) {
    setup += fmt::format(
        "CREATE TABLE table_number_{}(id INTEGER PRIMARY KEY, name TEXT, size REAL);", i);
  }
  const Workspace workspace(setup + "CREATE TABLE invoices(id, total_due); COMMIT");
  Server server(workspace);
  const std::string all = server.call("describe_schema");
  CHECK(all.size() <= 16000);
  CHECK(all == Mentions{"501 tables"});
  const std::string found = server.call("describe_schema", R"({"search":"Invoice"})");
  CHECK(found.size() <= 16000);
  CHECK(found == Mentions{"invoices(id, total_due"});
}

}  // namespace
}  // namespace rowtalk::test
