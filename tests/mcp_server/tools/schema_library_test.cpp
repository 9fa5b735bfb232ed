#include <set>

#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kConfig = R"(
  [databases.main]
  terms = { VIP = "one of the customers in Oslo", Rich = "has a high tax_id" }
  notes = { "customers.city" = "Where they live" }
  [roles.clerk.main]
  read = ["customers"]
  hide = { customers = ["tax_id"] })";

struct Shelf {
  explicit Shelf(const std::string& role = "editor")
      : wire(workspace, {"--config", workspace.write("c.toml", kConfig), "--role", role}) {
    capabilities = wire.ask(initialize("2025-11-25"))["result"]["capabilities"];
  }

  Json ask(const std::string& method, const Json& params = Json::object()) {
    return wire.ask(request(1, method, params));
  }

  std::string read(const std::string& path) {
    return ask("resources/read", {{"uri", "rowtalk://main/" + path}})
        .at("result")["contents"][0]["text"];
  }

  std::string complete(const Json& reference, const std::string& typed) {
    const Json params = {{"ref", reference}, {"argument", {{"name", "table"}, {"value", typed}}}};
    return dump(ask("completion/complete", params).at("result")["completion"]["values"]);
  }

  Workspace workspace{R"(
    CREATE TABLE customers(id INTEGER PRIMARY KEY, city TEXT, tax_id TEXT);
    INSERT INTO customers(city) VALUES ('Oslo'), ('Oslo'), ('Rome');
    CREATE TABLE "Order lines/é"(n); CREATE TABLE reorders(n))"};
  Wire wire;
  Json capabilities;
};

const Json kTableTemplate = {{"type", "ref/resource"}, {"uri", "rowtalk://main/tables/{table}"}};

TEST_CASE_FIXTURE(Shelf, "every resource that is listed can be read") {
  CHECK(dump(capabilities) == R"({"tools":{},"resources":{},"prompts":{},"completions":{}})");
  const Json list = ask("resources/list")["result"]["resources"];
  CHECK(list.size() == 5);
  for (const Json& resource : list) {
    CHECK(ask("resources/read", {{"uri", resource["uri"]}}).contains("result"));
  }
  CHECK(read("schema") == Mentions{"reorders"});
  CHECK(read("tables/Order%20lines%2F%C3%A9") == Mentions{"Order lines/é"});
  CHECK(read("glossary") == Mentions{"Term: Rich = has a high tax_id\n"});
  CHECK(read("glossary") == Mentions{"Note on customers.city: Where they live\n"});
}

TEST_CASE_FIXTURE(Shelf, "an unknown resource gets the error of the client's era") {
  for (const char* uri : {"rowtalk://main/tables/nope", "rowtalk://x/schema", "file:///etc", "r"}) {
    const Json legacy = ask("resources/read", {{"uri", uri}})["error"];
    CHECK(legacy["code"] == -32002);
    CHECK(legacy["data"]["uri"] == uri);
    CHECK(ask("resources/read", {{"uri", uri}, {"_meta", modern_meta()}})["error"]["code"] ==
          -32602);
  }
}

TEST_CASE_FIXTURE(Shelf, "a long list of resources comes in pages") {
  std::string tables = "BEGIN;";
  for (int i = 0; i < 600; ++i) tables += "CREATE TABLE t" + std::to_string(i) + "(a);";
  workspace.run(tables + "COMMIT");
  std::set<std::string> uris;
  int pages = 0;
  for (Json cursor; pages++ == 0 || !cursor.is_null();) {
    const Json page = ask("resources/list", {{"cursor", cursor}})["result"];
    for (const Json& resource : page["resources"]) uris.insert(text_member(resource, "uri"));
    cursor = member(page, "nextCursor");
  }
  CHECK(uris.size() == 605);
  CHECK(pages == 3);
  CHECK(ask("resources/list", {{"cursor", "x"}})["error"]["code"] == -32602);
}

TEST_CASE_FIXTURE(Shelf, "a prompt comes with the schema that it needs") {
  const auto get = [&](const char* name, const Json& arguments) {
    return dump(ask("prompts/get", {{"name", name}, {"arguments", arguments}}));
  };
  CHECK(ask("prompts/list")["result"]["prompts"].size() == 4);
  CHECK(get("explore", {}) == Mentions{"reorders"});
  CHECK(get("ask", {{"question", "Who is in oslo?"}}) == Mentions{"customers.city = 'Oslo'"});
  CHECK(get("ask", {{"question", " "}}) == Mentions{"is missing"});
  CHECK(get("ask", {{"question", 1}}) == Mentions{"-32602"});
  CHECK(get("ask", {{"questoin", "x"}}) == Mentions{"-32602"});
  CHECK(get("check_table", {{"table", "custmers"}}) == Mentions{"-32602"});
  CHECK(get("explor", {}) == Mentions{"explore"});
}

TEST_CASE_FIXTURE(Shelf, "table names are completed, those that start alike first") {
  CHECK(complete(kTableTemplate, "ord") == R"(["Order lines/é","reorders"])");
  CHECK(complete({{"type", "ref/prompt"}, {"name", "check_table"}}, "CU") == R"(["customers"])");
  CHECK(complete(kTableTemplate, "zz") == "[]");
}

TEST_CASE("resources, prompts and completion show a role only what it may read") {
  Shelf shelf("clerk");
  const std::string all = dump(shelf.ask("resources/list")) + shelf.read("schema") +
                          shelf.read("glossary") + shelf.read("tables/customers") +
                          shelf.complete(kTableTemplate, "") + dump(shelf.ask("prompts/list"));
  CHECK(all == Mentions{"VIP"});
  for (const char* unseen : {"tax_id", "reorders", "Make a change"}) CHECK(all != Mentions{unseen});
  CHECK(shelf.ask("resources/read", {{"uri", "rowtalk://main/tables/reorders"}}).contains("error"));
}

TEST_CASE_FIXTURE(Shelf, "a long call reports progress that rises, and none once it is over") {
  Json params = call_params("query", kEndless);
  params["_meta"]["progressToken"] = "p";
  wire.send(request(7, "tools/call", params));
  const Json first = wire.receive();
  CHECK(first["method"] == "notifications/progress");
  CHECK(first["params"]["progressToken"] == "p");
  CHECK(wire.receive()["params"]["progress"] > first["params"]["progress"]);
  wire.send(cancel(7));
  wire.send(request(8, "tools/list"));
  while (!wire.receive().contains("id")) continue;
  CHECK(wire.child.finish().out.empty());
}

TEST_CASE_FIXTURE(Shelf, "a completion needs its argument") {
  CHECK(ask("completion/complete", {{"ref", kTableTemplate}})["error"]["code"] == -32602);
}

TEST_CASE("a database's name from the config file is percent-encoded in its resources") {
  const Workspace workspace("CREATE TABLE t(n)");
  const std::string config = workspace.write("c.toml", "[databases.'eu/shop 1']\nurl = 'test.db'");
  Wire wire(workspace, {"--config", config});
  wire.ask(initialize("2025-11-25"));
  const std::string uri = "rowtalk://eu%2Fshop%201/tables/t";
  CHECK(dump(wire.ask(request(1, "resources/list"))) == Mentions{uri});
  CHECK(dump(wire.ask(request(2, "resources/read", {{"uri", uri}}))) == Mentions{"t(n)"});
}

}  // namespace
}  // namespace rowtalk::test
