#include <ctime>

#include <fmt/chrono.h>

#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kNotice = "Nothing was changed in the database.";

ModelResponse make_call(const char* tool, const char* sql) {
  return calls(tool, dump({{"sql", sql}}));
}

TEST_CASE("an answer without a commit is followed by a notice, in any language") {
  const ModelResponse claim = says("렉스를 삭제했습니다.");
  for (const std::vector<ModelResponse>& script : std::vector<std::vector<ModelResponse>>{
           {claim},
           {make_call("query", "SELECT * FROM pets"), claim},
           {make_call("execute", "DELETE FROM pets WHERE 0"), claim},
           {make_call("execute", "DELETE FROM missing"), claim},
           {calls("execute", R"({"sql":"DELETE FROM pets","dry_run":true})"), claim}}) {
    CHECK(Rig(script).rowtalk({"--yes"}, "Delete Rex").err == Mentions{kNotice});
    CHECK(Rig(script).rowtalk({"ask", "--yes", "Delete Rex"}).err == Mentions{kNotice});
    const Finished finished = Rig(script).rowtalk({"ask", "--yes", "--json", "Delete Rex"});
    CHECK(parse_json(finished.out)["changed"] == false);
  }
}

TEST_CASE("an answer after a commit has no notice") {
  const Rig fixture({make_call("execute", "DELETE FROM pets"), says("Done.")});
  const Finished finished = fixture.rowtalk({"ask", "--yes", "--json", "Delete all"});
  CHECK(finished.err != Mentions{kNotice});
  CHECK(parse_json(finished.out)["changed"] == true);
}

TEST_CASE("the request, and not the system prompt, has the local date and time zone") {
  const auto format_expected_date = [] {
    return fmt::format("{:%A %F}", fmt::gmtime(std::time(nullptr) + 14L * 3600));
  };
  const Rig fixture({says("None.")});
  Command command = fixture.command({"ask", "Born today?"});
  command.environment.emplace_back("TZ=XYZ-14");
  const std::string date_before = format_expected_date();
  run(command);
  const std::string request = fixture.requests().at(0).last();
  const std::string date = request.substr(request.find("Today is ") + 9, date_before.size());
  CHECK((date == date_before || date_before != format_expected_date()));  // Or midnight passed.
  CHECK(request == Mentions{"time zone XYZ (UTC+1400)"});
  CHECK(dump(fixture.requests().at(0).messages().front()) != Mentions{"Today"});
}

}  // namespace
}  // namespace rowtalk::test
