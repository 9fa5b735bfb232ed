#include <fstream>
#include <sstream>

#include "subject.hpp"

namespace rowtalk::test {
namespace {

const Host kWithoutDrivers = {
    .environment = {"ROWTALK_LIBPQ=./absent.so", "ROWTALK_LIBDUCKDB=./absent.so"}};

TEST_CASE("a driver is loaded only for its own engine") {
  const Subject subject(each_engine(), "");
  Server server(subject.command());
  server.json("query", sql("SELECT 1"));
  std::ostringstream maps;
  maps << std::ifstream(fmt::format("/proc/{}/maps", server.process().pid())).rdbuf();
  CHECK(maps.str() == Mentions{"rowtalk-mcp"});
  CHECK((maps.str() == Mentions{"/libpq."}) == (subject.brand == Brand::postgres));
  CHECK((maps.str() == Mentions{"/libduckdb."}) == (subject.brand == Brand::duckdb));
}

TEST_CASE("SQLite works without the drivers, and the others say what to install") {
  const Subject subject(each_engine(), "");
  const std::string advice =
      std::array{"", "libpq5", "scripts/install-duckdb"}.at(static_cast<size_t>(subject.brand));
  Server server(
      server_command(subject.workspace, {"--db", "other=" + subject.command().arguments[1]}),
      kWithoutDrivers);
  CHECK(server.rows("query", sql("SELECT 1")) == "[[1]]");
  const std::string other = server.call("query", R"({"sql":"SELECT 1","database":"other"})");
  Command alone = subject.command();
  alone.environment = kWithoutDrivers.environment;
  const Finished end = run(alone);
  if (subject.brand == Brand::sqlite) {
    CHECK(other == Mentions{"[[1]]"});
    CHECK(end.status == 0);
  } else {
    CHECK(other == Fails{"failed", advice});
    CHECK(end.status == 2);
    CHECK(end.err == Mentions{advice});
  }
}

}  // namespace
}  // namespace rowtalk::test
