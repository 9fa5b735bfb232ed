#include <fstream>
#include <future>
#include <thread>

#include "base/json.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

/// A server that has mapped its database, by a scan and by nothing less.
struct Scanned {
  Workspace workspace{R"(
    CREATE TABLE big AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 4000)
    SELECT i, zeroblob(1000) AS filler FROM n)"};
  Server server{workspace, {"--yes", "--max-rows", "4000", "--max-bytes", "100000"}};

  Scanned() {
    for (int i = 0; i < 2; ++i)
      CHECK(server.json("query", sql("SELECT i FROM big"))["row_count"] == 4000);
    CHECK_FALSE(is_mapped());
    CHECK(total() == "[[8002000]]");
    CHECK(is_mapped());
  }

  bool is_mapped() {
    std::ifstream maps("/proc/" + std::to_string(server.process().pid()) + "/maps");
    for (std::string line; std::getline(maps, line);) {
      if (line.ends_with("/test.db")) return true;
    }
    return false;
  }

  std::string total() { return server.rows("query", sql("SELECT sum(i) FROM big")); }
};

TEST_CASE_FIXTURE(Scanned, "a mapped database shows every change, as it grows and shrinks") {
  workspace.run("INSERT INTO big SELECT * FROM big");
  CHECK(total() == "[[16004000]]");
  server.execute("DELETE FROM big WHERE i > 1");
  CHECK(total() == "[[2]]");
  server.undo(1);
  CHECK(total() == "[[16004000]]");
  workspace.run("DELETE FROM big WHERE i > 2; VACUUM");
  CHECK(total() == "[[6]]");
}

TEST_CASE_FIXTURE(Scanned, "a mapped file that is cut short under a read costs that one call") {
  const fs::path backup = workspace.folder() / "backup.db";
  fs::copy_file(workspace.database(), backup);
  auto endless = std::async(std::launch::async, [&] {
    return server.query("SELECT sum(a.i + b.i + c.i) FROM big a, big b, big c");
  });
  const auto is_being_read = [&] {
    Outsider outsider(workspace.database());
    try {
      outsider.run("PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; ROLLBACK");
      return false;
    } catch (const std::exception&) {
      return true;
    }
  };
  // Twice, since the server also holds the lock for a moment before the query starts.
  for (int seen = 0; seen < 2; seen = is_being_read() ? seen + 1 : 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  fs::resize_file(workspace.database(), 0);
  CHECK(endless.get() == Fails{"failed", "cut short"});
  fs::copy_file(backup, workspace.database(), fs::copy_options::overwrite_existing);
  CHECK(total() == "[[8002000]]");
}

}  // namespace
}  // namespace rowtalk::test
