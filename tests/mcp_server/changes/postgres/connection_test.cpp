#include <future>

#include "commit_cutter.hpp"
#include "harness/scripted_model.hpp"
#include "served.hpp"

namespace rowtalk::test {
namespace {

using Cut = CommitCutter::Cut;

constexpr const char* kCounter =
    "CREATE TABLE t(id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), (2, 0)";
constexpr const char* kCount = "UPDATE t SET v = v + 1 WHERE id = 1";
constexpr const char* kValue = "SELECT v FROM t WHERE id = 1";
constexpr const char* kWaiting =
    "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'";

TEST_CASE("a write that waits for another starts again from what that one left") {
  Served counter(kCounter);
  PostgresClient rival(counter.url());
  rival.run("BEGIN; UPDATE t SET v = 10");
  auto change = std::async(std::launch::async, [&] { return counter.commit(kCount); });
  counter.await(kWaiting, "1");
  rival.run("COMMIT");
  const int64_t number = change.get();
  CHECK(counter.rows(kValue) == "11");
  CHECK(counter.server.undo(number) == Mentions{R"({"t":{"updated":1}})"});
  CHECK(counter.rows("SELECT v FROM t") == "10;10");
}

TEST_CASE("an undo does not take a child that is added while it runs") {
  Served shop(kShop);
  const int64_t change = shop.commit("INSERT INTO people VALUES (9, 'Ed')");
  PostgresClient rival(shop.url());
  rival.run("BEGIN; INSERT INTO orders VALUES (9, 9)");
  auto undo = std::async(std::launch::async, [&] { return shop.server.undo(change); });
  shop.await(kWaiting, "1");
  rival.run("COMMIT");
  CHECK(undo.get() == Fails{"conflict", "without its parent"});
  CHECK(shop.rows("SELECT person FROM orders WHERE id = 9") == "9");
}

TEST_CASE("a drop counts the rows of a writer that it waited for") {
  Served counter(kCounter);
  PostgresClient rival(counter.url());
  rival.run("BEGIN; INSERT INTO t VALUES (3, 0)");
  auto drop =
      std::async(std::launch::async, [&] { return counter.server.execute("DROP TABLE t"); });
  counter.await(kWaiting, "1");
  rival.run("COMMIT");
  CHECK(drop.get() == Mentions{"dropped table t (3 rows)"});
}

TEST_CASE("a write that waits for a migration is traced in the table as it then is") {
  for (const char* migration :
       {"ALTER TABLE t ADD note text DEFAULT 'kept'", "ALTER TABLE t ALTER v TYPE bigint",
        "CREATE TABLE new AS TABLE t; DROP TABLE t; ALTER TABLE new RENAME TO t"}) {
    INFO(std::string(migration));
    Served counter(kCounter);
    PostgresClient rival(counter.url());
    rival.run(std::string("BEGIN;") + migration);
    const std::string migrated = rival.rows("TABLE t ORDER BY id");
    auto change = std::async(std::launch::async, [&] { return counter.commit("DELETE FROM t"); });
    counter.await(kWaiting, "1");
    rival.run("COMMIT");
    CHECK(counter.server.undo(change.get()) == Mentions{R"({"t":{"inserted":2}})"});
    CHECK(counter.rows("TABLE t ORDER BY id") == migrated);
  }
}

TEST_CASE("behind PgBouncer it changes and undoes, and leaves nothing in the session") {
  const PostgresDatabase shop(kShop);
  const std::string original = shop.dump();
  const std::string state =
      "SELECT (SELECT count(*) FROM pg_cursors) + (SELECT count(*) FROM pg_prepared_statements), "
      "(SELECT string_agg(name || setting, ' ' ORDER BY name) FROM pg_settings "
      "WHERE name <> 'application_name')";
  PostgresClient other(shop.pooled_url());
  const std::string state_before = other.rows(state);
  Server server(shop.command_at(shop.pooled_url(), {"--yes"}));
  CHECK(server.execute("DELETE FROM people WHERE id = 1") == Mentions{R"("orders":{"deleted":2})"});
  CHECK(server.undo(1) == Mentions{R"("orders":{"inserted":2})"});
  CHECK(shop.dump() == original);
  CHECK(other.rows(state) == state_before);
  // So a pool of one would do.
  CHECK(shop.rows("SELECT count(*) FROM pg_stat_activity WHERE usename = 'app' AND datname = "
                  "current_database()",
                  "super") == "1");
}

TEST_CASE("a read replica refuses writes") {
  const PostgresDatabase counter(kCounter);
  Server server(counter.command_at(Cluster::get().replica_url("app", counter.name)));
  CHECK(server.execute(kCount) == Fails{"denied", "read replica"});
}

TEST_CASE("a write whose connection is lost is not sent again") {
  Served counter(kCounter);
  PostgresClient rival(counter.url());
  rival.run("BEGIN; UPDATE t SET v = 0");
  auto change = std::async(std::launch::async, [&] { return counter.server.execute(kCount); });
  counter.await(kWaiting, "1");
  counter.run(
      "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE wait_event_type = "
      "'Lock'",
      "super");
  rival.run("ROLLBACK");
  CHECK(change.get() == Fails{"failed", "Nothing was changed"});
  CHECK(counter.rows(kValue) == "0");
  CHECK(counter.commit(kCount) == 1);
}

TEST_CASE("a commit that is cut off is said to be in doubt, and is settled later") {
  const PostgresDatabase counter(kCounter);
  CommitCutter cutter;
  Server server(counter.command_at(cutter.url(counter.name), {"--yes"}));
  const auto history_after = [&](Cut cut, const std::string& meanwhile, bool crashes) {
    cutter.cut(cut);
    const std::string result = server.execute(kCount);
    CHECK(result == Fails{"failed", "not known whether the change was made"});
    CHECK(result.find("Nothing was changed") == std::string::npos);
    counter.run(meanwhile);
    if (crashes) Cluster::get().stop(true);
    Cluster::get().start();
    return server.json("list_changes");
  };
  // Each time the row is then changed so that to look at it would mislead.
  Json history = history_after(Cut::before_commit, kCount, false);
  CHECK(history["changes"].empty());
  CHECK(history["attempts"][0]["outcome"] == "interrupted");
  history = history_after(Cut::after_commit, "UPDATE t SET v = v - 1 WHERE id = 1", false);
  CHECK(history["changes"].size() == 1);
  CHECK(!history["changes"][0].contains("outcome"));
  CHECK(counter.rows(kValue) == "1");

  CHECK(history_after(Cut::before_commit, "", true)["changes"].size() == 1);
  history = history_after(Cut::after_commit, "", true);
  CHECK(history["changes"].size() == 2);
  CHECK(!history["changes"][0].contains("outcome"));
  CHECK(server.undo(2) == Mentions{"updated"});
  CHECK(counter.rows(kValue) == "1");
}

TEST_CASE("a conversation outlasts a restart of PostgreSQL") {
  const PostgresDatabase shop(kShop);
  const std::string original = shop.dump();
  const ModelResponse repeats{
      .make = [](const ModelRequest& request) { return says(request.last()); }};
  const ModelResponse undoes = calls("undo_change", R"({"change":1})");
  const ScriptedModel model(
      {calls("delete_records", R"({"table":"people","filters":{"name":"Di"}})"), repeats, undoes,
       repeats, undoes, repeats});
  Child chat({{program("rowtalk"), shop.url(), "--yes"},
              shop.workspace.folder(),
              {"ROWTALK_MODEL=scripted", "OPENAI_BASE_URL=" + model.origin() + "/v1",
               "OPENAI_API_KEY=sk-test"}});
  const auto say = [&](std::string_view request) {
    chat.write_line(request);
    return chat.read_line().value_or(chat.errors());
  };
  CHECK(say("Delete Di") == Mentions{R"("orders":{"deleted":1})"});
  Cluster::get().stop();
  const std::string while_down = say("Undo that");
  Cluster::get().start();
  CHECK(while_down == Mentions{"Nothing was changed"});
  CHECK(say("Try again") == Mentions{R"("orders":{"inserted":1})"});
  CHECK(shop.dump() == original);
  CHECK(chat.finish().status == 0);
}

}  // namespace
}  // namespace rowtalk::test
