#include <array>
#include <fstream>
#include <future>
#include <optional>

#include "duckdb/duckdb_engine.hpp"
#include "duckdb_support/owner.hpp"
#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

struct Counter {
  DuckdbFile file{"CREATE TABLE t AS SELECT 0 n"};

  static std::string read(Server& server) {
    return server.call("read_records", R"({"table":"t"})");
  }
};

/// The header starts with its checksum, in which each later word is multiplied and then XORed.
void set_format_version(const std::string& path, uint64_t version) {
  constexpr uint64_t kFactor = 0xbf58476d1ce4e5b9;
  std::array<uint64_t, 2> words{};
  auto* bytes = reinterpret_cast<char*>(words.data());
  std::fstream file(path);
  file.read(bytes, sizeof words);
  const uint64_t changed = (words[1] & 0xffffffff) | version << 32;
  words = {words[0] ^ (words[1] * kFactor) ^ (changed * kFactor), changed};
  file.seekp(0).write(bytes, sizeof words);
}

/// Runs `on_row` in the middle of a read.
class Meanwhile : public RowSink {
 public:
  explicit Meanwhile(std::function<void(const Cell&)> on_row) : on_row_(std::move(on_row)) {}

  void begin(std::span<const std::string_view> /*columns*/) override {}

  bool add(std::span<const Cell> row) override {
    on_row_(row[0]);
    return true;
  }

 private:
  std::function<void(const Cell&)> on_row_;
};

TEST_CASE_FIXTURE(Counter, "between calls the owner can write, and each change is seen") {
  Server server(file.command());
  for (int n = 1; n <= 6; ++n) {
    // Half of the changes reach only the log.
    file.run(std::string(n % 2 == 0 ? "PRAGMA disable_checkpoint_on_shutdown;" : "") +
             "UPDATE t SET n = n + 1");
    CHECK(read(server) == Mentions{fmt::format("[[{}]]", n)});
    CHECK(server.query("SELECT nope FROM t") == Fails{"invalid"});
  }
  CHECK(fs::exists(file.path() + ".wal"));
}

TEST_CASE_FIXTURE(Counter, "a file that is replaced or deleted is not read from memory") {
  Server server(file.command());
  CHECK(read(server) == Mentions{"[[0]]"});
  fs::rename(DuckdbFile("CREATE TABLE t AS SELECT 9 n").path(), file.path());
  CHECK(read(server) == Mentions{"[[9]]"});
  fs::remove(file.path());
  CHECK(read(server) == Fails{"failed", "moved or deleted"});
  CHECK(file.dump().empty());
}

TEST_CASE_FIXTURE(Counter, "while the owner has the file a call waits, and then says busy") {
  Server hasty(file.command({"--timeout", "1"}));
  std::optional<Owner> owner(file.path());
  CHECK(read(hasty) == Fails{"busy", "locked by another program"});
  Server late(file.command());
  auto answer = std::async(std::launch::async, [&] { return read(late); });
  owner->run("UPDATE t SET n = 5");
  owner.reset();
  CHECK(answer.get() == Mentions{"[[5]]"});
}

TEST_CASE_FIXTURE(Counter, "one engine's call ending does not unlock the file under another's") {
  const auto first = duckdb::open(file.path());
  const auto second = duckdb::open(file.path());
  Meanwhile rows([&](const Cell& /*cell*/) {
    second->catalog();
    CHECK_THROWS_WITH(Owner(file.path()), doctest::Contains("Could not set lock"));
  });
  first->read({"FROM t"}, rows);
  CHECK_NOTHROW(Owner(file.path()));
}

TEST_CASE("engines on one file read at once, and all see each change") {
  const DuckdbFile file("CREATE TABLE t AS SELECT 0 n FROM range(10000)");
  const std::array engines = {duckdb::open(file.path()), duckdb::open(file.path()),
                              duckdb::open(file.path())};
  const auto total_of_ten_sums = [](Engine* engine) {
    int64_t total = 0;
    Meanwhile rows([&](const Cell& sum) { total += sum.integer; });
    for (int i = 0; i < 10; ++i) engine->read({"SELECT sum(n) FROM t"}, rows);
    return total;
  };
  for (int64_t round = 1; round <= 3; ++round) {
    file.run("UPDATE t SET n = n + 1");
    std::vector<std::future<int64_t>> totals;
    totals.reserve(engines.size());
    for (const auto& engine : engines)
      totals.push_back(std::async(std::launch::async, total_of_ten_sums, engine.get()));
    for (auto& total : totals) CHECK(total.get() == round * 100'000);
  }
}

TEST_CASE_FIXTURE(Counter, "a missing, foreign or damaged file is told apart") {
  CHECK_THROWS_WITH(duckdb::open(file.path() + "x"), doctest::Contains("No such file"));
  CHECK_THROWS_WITH(duckdb::open(file.workspace().database()),
                    doctest::Contains("not a DuckDB file"));
  fs::copy(file.path(), file.path() + '?');
  CHECK_THROWS_WITH(duckdb::open(file.path() + '?'), doctest::Contains("Rename"));
  set_format_version(file.path(), 999);
  CHECK(run(file.command()).err == Mentions{"STORAGE_VERSION"});
  fs::resize_file(file.path(), 5000);
  const Finished end = run(file.command());
  CHECK(end.status == 2);
  CHECK(end.err == Mentions{"Cannot open " + file.path()});
}

TEST_CASE_FIXTURE(Counter, "a DuckDB file is one whatever its name") {
  for (const std::string name : {"a.csv", "b c*.sqlite", "main", "it's.json"}) {
    CAPTURE(name);
    Command command = file.command();
    fs::copy(file.path(), command.arguments[1] = file.workspace().folder() / name);
    Server server(command);
    CHECK(read(server) == Mentions{"[[0]]"});
  }
}

}  // namespace
}  // namespace rowtalk::test
