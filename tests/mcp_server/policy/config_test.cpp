#include "support/checks.hpp"
#include "support/server.hpp"
#include "support/wire.hpp"

namespace rowtalk::test {
namespace {

const std::string kSchema = "CREATE TABLE customers(id, tax_id); CREATE TABLE orders(id)";

TEST_CASE("reads default to the first database in the file, whatever its name") {
  const Workspace workspace(kSchema);
  workspace.write("empty.db", "");
  const std::string config = "[databases.z]\nurl = 'test.db'\n[databases.a]\nurl = 'empty.db'";
  const Finished end = run(
      {{program("rowtalk-mcp"), "--config", workspace.write("c.toml", config)}, workspace.folder()},
      initialize("2025-11-25") + '\n' +
          request(1, "tools/call", call_params("query", "SELECT count(*) FROM orders")));
  CHECK(end.out == Mentions{"[[0]]"});
}

TEST_CASE("a mistake in the file stops the server, with its line and the fix") {
  const Workspace workspace(kSchema);
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"[roles.x.main]\nhid = {}", R"(:2: Unknown key "hid". Did you mean "hide"?)"},
      {"[role.x.main]", R"(:1: Unknown key "role". Did you mean "roles"?)"},
      {"[roles.x.main]\nread = [\n\"custmers\"]", R"(:3: There is no table "custmers". Did you)"},
      {"[roles.x.main]\nhide = { customers = [\"taxid\"] }", R"(Did you mean "tax_id"?)"},
      {"[roles.x.main]\nhide = { customer = [\"tax_id\"] }", R"(Did you mean "customers"?)"},
      {"[roles.x.main]\nhide = [\"tax_id\"]", ":2: Write it as hide = {"},
      {"[roles.x.main]\nread = [1]", ":2: Expected text"},
      {"[roles.x.main]\nupdate = [\"orders\"]", R"(:2: Add "orders" to read)"},
      {"[roles.x.mian]\nread = []", R"(:1: There is no database "mian")"},
      {"[roles.x]\nread = [\"orders\"]", ":2: This belongs in a section such as [roles.x.main]"},
      {"[roles.editor.main]\nread = []", "built-in"},
      {"[databases.main]\nurl = \"${NOT_SET}\"", ":2: Set the environment variable NOT_SET"},
      {"\n[roles.x.main\n", ":2: "},
      {"[=]", ":1: Error while parsing key"},
      {"é = 1", ":1: Error while parsing root table"},
      {"\xff\xfe[", "UTF-8"}};
  for (const auto& [text, message] : mistakes) {
    const Finished end =
        run(server_command(workspace, {"--config", workspace.write("c.toml", text)}));
    CHECK(end.status == 2);
    CHECK(end.err == Mentions{message});
  }
}

TEST_CASE("a file as Windows saves it works, and names match in any case") {
  const Workspace workspace(kSchema);
  const std::string file = workspace.write(
      "c.toml",
      "\xef\xbb\xbf[roles.x.main]\r\n\r\nread = ['CUSTOMERS']\r\nhide.Customers = 'Tax_Id'\r\n");
  Server server(workspace, {"--config", file, "--role", "x"});
  CHECK(server.query("SELECT * FROM customers") == Mentions{R"("columns":["id"])"});
}

TEST_CASE("a url is relative to the file, with variables expanded") {
  const Workspace workspace(kSchema);
  workspace.write("etc/c.toml", "[databases.shop]\nurl = \"../${NAME}.db\"");
  const Command command{{program("rowtalk-mcp"), "--config", "etc/c.toml", "--verbose"},
                        workspace.folder(),
                        {"NAME=test"}};
  CHECK(run(command).err == Mentions{"Serving " + workspace.database()});
}

}  // namespace
}  // namespace rowtalk::test
