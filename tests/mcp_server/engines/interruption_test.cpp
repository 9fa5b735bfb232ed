#include "base/error.hpp"
#include "sqlite/sqlite_engine.hpp"
#include "support/checks.hpp"
#include "support/workspace.hpp"

namespace rowtalk::test {
namespace {

struct NoRows : RowSink {
  void begin(std::span<const std::string_view> /*columns*/) override {}
  bool add(std::span<const Cell> /*row*/) override { return true; }
};

// A kept statement counts its steps across runs, so each in turn meets the progress handler.
TEST_CASE("a write that is cancelled at any step leaves no lock behind") {
  const Workspace workspace("CREATE TABLE t(n)");
  const auto engine = sqlite::open(workspace.database());
  const Write write{{{"INSERT INTO t VALUES (1)"}}};
  NoRows rows;
  engine->attempt(write, rows);
  Cancellation cancellation;
  cancellation.request();
  for (int i = 0; i < 300; ++i) {
    engine->start_call(Deadline::never(&cancellation));
    REQUIRE_THROWS_WITH_AS(engine->attempt(write, rows), "Cancelled.", Error);
  }
  engine->start_call(Deadline::never());
  engine->attempt(write, rows)->commit();
  workspace.run("INSERT INTO t VALUES (2)");
  CHECK(workspace.rows("SELECT n FROM t") == "1;2");
}

}  // namespace
}  // namespace rowtalk::test
