#include "undo_property.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "random_database.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

int64_t orphans_in(const std::string& table, const Workspace& workspace) {
  try {
    return std::stoll(
        workspace.rows("SELECT count(*) FROM pragma_foreign_key_check('" + table + "')"));
  } catch (const std::runtime_error&) {  // The table, or the key of its parent, is gone.
    return 0;
  }
}

std::array<int64_t, 3> orphans(const Workspace& workspace) {
  return {orphans_in("t0", workspace), orphans_in("t1", workspace), orphans_in("t2", workspace)};
}

TEST_CASE("on random databases, the preview equals the commit and undo restores an equal dump") {
  for_each_seed(300, [](unsigned seed) {
    RandomDatabase random(seed);
    const Workspace workspace(random.setup());
    Server server(workspace, {"--role", "admin", "--yes"});
    auto orphans_now = orphans(workspace);
    const unsigned changes = check_undo_property(
        {.setup = random.setup(),
         .next_write = [&] { return random.write(); },
         .dump = [&] { return workspace.dump(); },
         .size_of =
             [&](const std::string& table) {
               return std::stoll(workspace.rows("SELECT count(*) FROM " + table));
             },
         // SQLite lets an orphan through when a key turns from 1 into '1'. Rowtalk will not redo
         // that.
         .can_be_redone =
             [&] {
               const auto before = std::exchange(orphans_now, orphans(workspace));
               return std::ranges::equal(orphans_now, before, std::less_equal());
             }},
        server);
    REQUIRE(workspace.rows("PRAGMA integrity_check") == "ok");
    return changes;
  });
}

}  // namespace
}  // namespace rowtalk::test
