#include "base/json.hpp"
#include "base/text.hpp"
#include "support/checks.hpp"
#include "support/server.hpp"

namespace rowtalk::test {
namespace {

struct Shop {
  Workspace workspace{R"(
    CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE orders(id INTEGER PRIMARY KEY, customer REFERENCES customers ON DELETE CASCADE);
    CREATE TABLE tags(name UNIQUE ON CONFLICT REPLACE, note);
    INSERT INTO customers VALUES (1, 'Ann'), (2, 'Bo');
    INSERT INTO orders VALUES (10, 1); INSERT INTO tags VALUES ('a', 'first'), ('b', 'second');)"};
  std::string original = workspace.dump();
  std::string config = workspace.write("roles.toml", R"(
    [roles.clerk.main]
    read = ["customers", "orders", "tags"]
    insert = ["orders", "tags"]
    delete = ["customers"]
    [roles.viewer.main]
    read = "*")");

  std::vector<std::string> as(const std::string& role) const {
    return {"--config", config, "--role", role, "--yes"};
  }

  std::string tools_of(const std::string& role) const {
    std::vector<std::string> names;
    for (const mcp::Tool& tool : Server(workspace, as(role)).tools()) {
      if (!tool.read_only) names.push_back(tool.name);
    }
    return join(names, " ");
  }
};

TEST_CASE_FIXTURE(Shop, "a role is offered only the tools that it can use") {
  CHECK(tools_of("reader").empty());
  CHECK(tools_of("viewer").empty());
  CHECK(tools_of("clerk") == "create_records delete_records undo_change");
  CHECK(tools_of("editor") == "create_records update_records delete_records execute undo_change");
  for (const char* role : {"reader", "clerk"}) {
    CHECK(Server(workspace, as(role)).execute("DELETE FROM tags") == Fails{"denied", role});
  }
  CHECK(workspace.dump() == original);
}

TEST_CASE_FIXTURE(Shop, "only an admin changes the schema, or undoes such a change") {
  Server editor(workspace, as("editor"));
  for (const char* ddl : {"DROP TABLE tags", "CREATE TEMP TABLE t(x)", "ALTER TABLE tags ADD x",
                          "CREATE INDEX i ON tags(note)", "DELETE FROM tags; ANALYZE",
                          "CREATE VIRTUAL TABLE f USING fts5(x)"}) {
    CAPTURE(ddl);
    CHECK(editor.execute(ddl) == Fails{"denied", "admin"});
  }
  CHECK(workspace.dump() == original);
  CHECK(Server(workspace, as("admin")).execute("DROP TABLE tags") == Mentions{R"("change":1)"});
  CHECK(editor.undo(1) == Fails{"denied", "schema"});
}

TEST_CASE_FIXTURE(Shop, "an insert that replaces a row needs the grant to delete") {
  Server clerk(workspace, as("clerk"));
  CHECK(clerk.call("create_records", R"({"table":"tags","records":[{"name":"a"}]})") ==
        Fails{"denied", "delete from tags"});
  CHECK(workspace.dump() == original);
}

}  // namespace
}  // namespace rowtalk::test
