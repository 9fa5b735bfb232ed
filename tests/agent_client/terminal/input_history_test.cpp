#include "terminal/input_history.hpp"

#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using namespace terminal;
namespace fs = std::filesystem;

TEST_CASE("the history is private, holds no secret, and outlives an entry that was cut short") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "state/history";
  for (const char* entry :
       {"two\nlines é", " unlisted", "ALTER ROLE a PASSWORD 'b'", "see postgresql://a:b@c/d"}) {
    append_history(file, entry);
  }
  std::ofstream(file, std::ios::app) << "\n\"cut sh";
  append_history(file, "last");
  CHECK(load_history(file) == std::vector<std::string>{"two\nlines é", "last"});
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a long history keeps its newest entries, and one of another version is left alone") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "history";
  for (int i = 1; i <= 2001; ++i) append_history(file, std::to_string(i));
  const auto size = fs::file_size(file);
  CHECK(load_history(file).front() == "1002");
  CHECK(fs::file_size(file) < size);
  CHECK(load_history(file).back() == "2001");

  write_private_file(file, R"({"rowtalk_prompt_history":2})");
  CHECK_THROWS_AS(load_history(file), Error);
}

}  // namespace
}  // namespace rowtalk::test
