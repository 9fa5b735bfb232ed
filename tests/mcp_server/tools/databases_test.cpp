#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kShop = "CREATE TABLE items(name); INSERT INTO items VALUES ('pen')";
constexpr const char* kStaff =
    "CREATE TABLE people(name, pay); INSERT INTO people VALUES ('Ann', 9)";

/// `main` is the shop.
struct Two {
  Workspace shop{kShop};
  Workspace staff{kStaff};

  std::vector<std::string> options(std::vector<std::string> more = {}) const {
    more.insert(more.end(), {"--db", "staff=" + staff.database()});
    return more;
  }
};

TEST_CASE_FIXTURE(Two, "reads default to the first database, and writes must name one") {
  Server server(shop, options());
  CHECK(server.rows("query", sql("SELECT * FROM items")) == R"([["pen"]])");
  CHECK(server.rows("read_records", R"({"table":"people","database":"STAFF"})") ==
        R"([["Ann",9]])");
  CHECK(server.execute("DELETE FROM items") == Fails{"invalid", "main, staff"});
  CHECK(server.call("query", R"({"sql":"SELECT 1","database":"staf"})") ==
        Fails{"invalid", "staff"});
  CHECK(server.call("query", R"({"sql":"SELECT 1","database":2})") == Fails{"invalid", "a string"});
  CHECK(shop.rows("SELECT * FROM items") == "pen");
}

TEST_CASE_FIXTURE(Two, "each database has its own history") {
  Server server(shop, options());
  CHECK(server.json("execute", R"({"sql":"DELETE FROM items","database":"main"})")["change"] == 1);
  CHECK(server.json("execute", R"({"sql":"DELETE FROM people","database":"staff"})")["change"] ==
        1);
  server.json("undo_change", R"({"change":1,"database":"staff"})");
  CHECK(staff.rows("SELECT * FROM people") == "Ann|9");
  CHECK(shop.rows("SELECT * FROM items").empty());
  CHECK(server.json("list_changes")["changes"].size() == 1);
  CHECK(server.json("list_changes", R"({"database":"staff"})")["changes"].size() == 2);
}

TEST_CASE_FIXTURE(Two, "the model is told each database's name and dialect, in little room") {
  Wire wire(shop, options({"--role=admin"}));
  const std::string instructions = wire.ask(initialize("2025-11-25"))["result"]["instructions"];
  CHECK(instructions == Mentions{"main (SQLite 3."});
  CHECK(instructions == Mentions{"staff (SQLite 3."});
  CHECK(instructions.size() < 2048);
  const Json list = wire.ask(request(1, "tools/list"))["result"];
  CHECK(dump(list).size() < 6 * 1024);
  for (const Json& tool : list["tools"]) {
    const Json& schema = tool["inputSchema"];
    CHECK(dump(schema["properties"]["database"]["enum"]) == R"(["main","staff"])");
    CHECK((dump(member(schema, "required")) == Mentions{"database"}) ==
          (tool["annotations"]["readOnlyHint"] == false));
  }
}

TEST_CASE_FIXTURE(Two, "a role has its own grants in each database, and none where it has none") {
  const std::string config = shop.write("roles.toml", R"(
    [roles.clerk.staff]
    read = ["people"]
    hide = { people = ["pay"] }
    [roles.boss.main]
    read = ["*"]
    [roles.boss.staff]
    read = ["*"]
    delete = ["people"])");
  Server clerk(shop, options({"--config", config, "--role=clerk"}));
  CHECK(clerk.rows("read_records", R"({"table":"people"})") == R"([["Ann"]])");
  CHECK(clerk.call("describe_schema", R"({"database":"main"})") == Fails{"invalid", "no database"});

  Server boss(shop, options({"--config", config, "--role=boss"}));
  CHECK(boss.call("delete_records",
                  R"({"table":"items","filters":{"name":"pen"},"database":"main"})") ==
        Fails{"denied", "boss"});
  boss.json("delete_records", R"({"table":"people","filters":{"pay":9},"database":"staff"})");
  CHECK(staff.rows("SELECT * FROM people").empty());
}

TEST_CASE_FIXTURE(Two, "a database that is down does not stop the others") {
  Server server(shop, options());
  const std::string moved = staff.folder() / "moved.db";
  std::filesystem::rename(staff.database(), moved);
  const std::string read = R"({"table":"people","database":"staff"})";
  CHECK(server.call("read_records", read) == Fails{"failed", "moved or deleted"});
  CHECK(server.rows("query", sql("SELECT * FROM items")) == R"([["pen"]])");
  std::filesystem::rename(moved, staff.database());
  CHECK(server.rows("read_records", read) == R"([["Ann",9]])");
}

TEST_CASE_FIXTURE(Two, "databases may be named by the config file and by the environment") {
  const std::string config =
      shop.write("dbs.toml", "[databases.staff]\nurl = '" + staff.database() + "'\n");
  Server server(shop, {"--config", config, "--db", "again=env://SHOP"},
                {.environment = {"SHOP=" + shop.database()}});
  CHECK(server.rows("read_records", R"({"table":"people","database":"staff"})") ==
        R"([["Ann",9]])");
  CHECK(server.rows("read_records", R"({"table":"items","database":"again"})") == R"([["pen"]])");
  CHECK(run(server_command(shop, {"--db", "x=env://UNSET"})).err == Mentions{"Set UNSET"});
}

TEST_CASE("a client can lower the threshold for approval, and cannot raise it") {
  const Workspace workspace("CREATE TABLE t(a)");
  const auto kind_of_reply = [&](const std::string& option, const Json& threshold) {
    Wire wire(workspace, {option});
    wire.ask(initialize("2025-11-25"));
    Json params = call_params("execute", "INSERT INTO t VALUES (1), (2)");
    params["_meta"]["rowtalk/confirmAbove"] = threshold;
    const Json reply = wire.ask(request(1, "tools/call", params));
    return text_member(member(reply["result"], "_meta"), "rowtalk/error");
  };
  CHECK(kind_of_reply("--confirm-above=50", 1) == "declined");
  CHECK(kind_of_reply("--yes", 1) == "declined");
  CHECK(kind_of_reply("--confirm-above=1", 50) == "declined");
  CHECK(kind_of_reply("--yes", "0") == "invalid");
  CHECK(workspace.rows("SELECT count(*) FROM t") == "0");
  CHECK(kind_of_reply("--confirm-above=50", 2).empty());
}

TEST_CASE_FIXTURE(Two, "a preview names its database") {
  std::string shown;
  Server server(shop, options({"--confirm-above", "0"}),
                {.approve = [&](const std::string& text) { return (shown = text).empty(); }});
  server.call("execute", R"({"sql":"DELETE FROM people","database":"STAFF"})");
  CHECK(shown.starts_with("Database: staff\nThis deletes"));
}

}  // namespace
}  // namespace rowtalk::test
