#include <thread>

#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

constexpr int kRows = 100'000;

struct Long {
  explicit Long(const std::vector<std::string>& options = {}) : wire(workspace, options) {
    wire.ask(initialize("2025-11-25"));
  }

  void ask_whole(Json params) {
    params["_meta"]["rowtalk/whole"] = 5;
    wire.send(request(1, "tools/call", params));
  }

  /// Reads up to the reply, and checks that the rows count up from `next`.
  Json read_rest(int64_t next) {
    while (true) {
      const Json message = wire.receive();
      const Json piece = message.contains("id") ? parse_json(text_of(message)) : message["params"];
      int64_t out_of_order = 0;
      for (const Json& row : piece.at("rows")) out_of_order += row[0] != next++ ? 1 : 0;
      REQUIRE(out_of_order == 0);
      if (!message.contains("id")) continue;
      CHECK(next == kRows + 1);
      return piece;
    }
  }

  Workspace workspace{
      "CREATE TABLE t(id INTEGER PRIMARY KEY, word);"
      "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT " +
      std::to_string(kRows) + ") INSERT INTO t SELECT i, hex(zeroblob(15)) FROM n"};
  Wire wire;
};

TEST_CASE_FIXTURE(Long, "a whole result comes in order, past every cap") {
  ask_whole({{"name", "read_records"}, {"arguments", {{"table", "t"}}}});
  const Json last = read_rest(1);
  CHECK(last["row_count"] == kRows);
  CHECK(last["truncated"] == false);
  ask_whole(call_params("query", "SELECT hex(zeroblob(20000))"));
  CHECK(text_of(wire.receive()) == Mentions{std::string(40000, '0')});
}

TEST_CASE_FIXTURE(Long, "a whole result refuses a row that is too large to pass on") {
  for (const char* row : {"zeroblob(70000000), zeroblob(70000001)",
                          "CAST(zeroblob(23000000) AS TEXT)"}) {  // As JSON it is six times that.
    ask_whole(call_params("query", std::string("SELECT ") + row));
    CHECK(text_of(wire.receive()) == Mentions{"row is over the limit of 128 MiB"});
  }
}

TEST_CASE_FIXTURE(Long, "a whole result that fails late gives no row twice") {
  workspace.run("CREATE VIRTUAL TABLE notes USING fts5(body)");
  ask_whole(call_params("query", R"(SELECT id, word FROM t
      UNION ALL SELECT rowid, body FROM notes WHERE notes MATCH 'e-mail')"));
  size_t rows = 0;
  Json message = wire.receive();
  for (; !message.contains("id"); message = wire.receive())
    rows += message["params"]["rows"].size();
  CHECK(rows > 0);
  CHECK(rows <= kRows);
  CHECK(text_of(message) == Mentions{"no such column: mail"});
}

TEST_CASE("a client that stops reading a whole result holds no lock, and is not timed out") {
  Long slow({"--timeout=2"});
  slow.ask_whole(call_params("query", "SELECT * FROM t"));
  const Json first = slow.wire.receive()["params"];
  CHECK(first["token"] == 5);
  slow.workspace.run("PRAGMA busy_timeout = 30000; DELETE FROM t");
  std::this_thread::sleep_for(std::chrono::milliseconds(2300));
  slow.read_rest(std::ssize(first["rows"]) + 1);
}

TEST_CASE("a whole result times out only while no row comes") {
  Long hasty({"--timeout=0.3"});
  hasty.ask_whole(call_params("query", kEndless));
  CHECK(hasty.wire.receive()["result"]["_meta"]["rowtalk/error"] == "timeout");
}

TEST_CASE_FIXTURE(Long, "an endless whole result stops when it is cancelled") {
  ask_whole(call_params("query", "SELECT a.id FROM t a, t b"));
  wire.receive();
  wire.send(cancel(1));
  wire.send(request(2, "tools/list"));
  while (!wire.child.read_line().value().starts_with(R"({"jsonrpc":"2.0","id":2)")) continue;
  workspace.run("DELETE FROM t");
  CHECK(wire.child.finish().out.empty());
}

}  // namespace
}  // namespace rowtalk::test
