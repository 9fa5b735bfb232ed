#include <csignal>

#include "rig.hpp"

namespace rowtalk::test {
namespace {

Finished start_with(const std::vector<std::string>& options, const std::string& config = "") {
  const Workspace workspace("CREATE TABLE t(n)");
  Command command = server_command(workspace, options);
  command.arguments.insert(command.arguments.end(),
                           {"--config", workspace.write("c.toml", config)});
  command.environment = {"EMPTY="};
  return run(command);
}

TEST_CASE("with no token configured, one is made for --role, and nothing else gets in") {
  const HttpServer server({"--role", "reader"}, "");
  const std::string said = server.process->errors();
  const std::string token = said.substr(said.size() - 33, 32);
  CHECK(said == Mentions{"role reader"});
  CHECK(server.ask(modern_query("SELECT 7", bearer(token))).text() == Mentions{"[[7]]"});
  CHECK(server.ask(modern("tools/list", {}, bearer(token))).body != Mentions{"delete_records"});

  for (const std::string& wrong : std::vector<std::string>{
           "", "Bearer", "Bearer ,", token, "Basic " + token, "Bearer " + token.substr(0, 31),
           fmt::format("Bearer {0}{0}", token),
           fmt::format("Bearer {0}\r\nAuthorization: Bearer {0}", token)}) {
    const Reply reply = server.ask(modern_query("SELECT 7", {{"Authorization", wrong}}));
    CHECK(reply.status == 401);
    CHECK(reply.headers.at("www-authenticate") == Mentions{"Bearer"});
  }
  CHECK(server.ask(modern_query("SELECT 7", {{"Authorization", "bearer  " + token}})).status ==
        200);
}

TEST_CASE("each request's token selects its role, and no token is logged") {
  const std::string other = "token-of-the-clerk-89ab";
  HttpServer server({"--verbose"},
                    HttpServer::kTokens +
                        "clerk = ['${CLERK}', 'a-second-token-of-the-clerk']\n"
                        "[roles.clerk.main]\nread = ['t']\ninsert = ['t']",
                    {"CLERK=" + other + "\n"});
  Link link = server.connect();
  const auto add = [&](int number, const std::string& token) {
    const Json arguments = {{"table", "t"}, {"records", Json::array({{{"n", number}}})}};
    link.ask(modern("tools/call", {{"name", "create_records"}, {"arguments", arguments}},
                    bearer(token)));
  };
  add(4, kAdminToken);
  add(5, kReaderToken);
  add(6, other);
  add(7, "a-second-token-of-the-clerk");
  add(8, "a-wrong-token-of-nobody");
  CHECK(server.workspace.rows("SELECT n FROM t WHERE n > 3") == "4;6;7");
  CHECK(server.ask(modern("tools/call", {{"name", "list_changes"}})).text() ==
        Mentions{R"("role":"clerk")"});

  server.process->signal(SIGTERM);
  const Finished end = server.process->finish();
  CHECK(end.err == Mentions{"Refused a request"});
  CHECK(end.out + end.err != Mentions{"token-of-"});
}

TEST_CASE("a bad token stops the server, and is not shown") {
  for (const auto& [line, cause] : std::map<std::string, std::string>{
           {"admin = ''", "empty"},
           {"admin = []", "empty"},
           {"admin = '${EMPTY}'", "empty"},
           {"admin = '${UNSET}'", "UNSET"},
           {"admin = 'SECRET'", "easy to guess"},
           {"admin = 'abababababababababababab'", "easy to guess"},
           {"SECRET-0123456789abcdef = 'admin'", "ROLE = "},
           {"admin = 'SECRET 0123456789abcdef'", "without spaces"},
           {"admin = 5", "in quotes"},
           {"nobody = 'SECRET-0123456789abcdef'", "nobody"},
           {"reader = 'SECRET-0123456789abcdef'\nadmin = 'SECRET-0123456789abcdef'", "twice"}}) {
    INFO(line);
    const Finished end = start_with({"--http", "0"}, "[tokens]\n" + line);
    CHECK(end.status == 2);
    CHECK(end.err == Mentions{"c.toml:2"});
    CHECK(end.err == Mentions{cause});
    CHECK(end.err != Mentions{"SECRET"});
  }
}

TEST_CASE("stdio needs none of the tokens' variables") {
  CHECK(start_with({}, "[tokens]\nadmin = '${UNSET}'").status == 0);
}

TEST_CASE("a bad address or option is explained") {
  const HttpServer other;
  for (const auto& [options, cause] : std::map<std::vector<std::string>, std::string>{
           {{"--http", "65536"}, "[HOST:]PORT"},
           {{"--http", "localhost"}, "[HOST:]PORT"},
           {{"--http", ""}, "[HOST:]PORT"},
           {{"--http", std::to_string(other.port())}, "in use"},
           {{"--http", "0", "--public-host", "*"}, "one host name"},
           {{"--max-rate", "5"}, "--http"},
           {{"postgresql://me:SECRET@localhost/db"}, "postgresql://me"}}) {
    const Finished end = start_with(options);
    CHECK(end.status == 2);
    CHECK(end.err == Mentions{cause});
    CHECK(end.err != Mentions{"SECRET"});
  }
}

TEST_CASE("a foreign Host or Origin is refused, even with a token") {
  const HttpServer server({"--public-host", "https://DB.example.com/mcp"});
  const auto status = [&](const std::string& host, const std::string& origin = "") {
    return server.ask(modern("tools/list", {}, {{"Host", host}, {"Origin", origin}})).status;
  };
  for (const char* host : {"LOCALHOST:9", "127.0.0.1", "[::1]:9", "[::1]", "db.example.com"}) {
    CHECK(status(host) == 200);
  }
  for (const char* host : {"", "example.com", "localhost.example.com", "192.0.2.1:9"}) {
    CHECK(status(host) == 403);
  }
  CHECK(status("localhost:9", "http://127.0.0.1:9") == 200);
  CHECK(status("localhost:9", "https://db.example.com") == 200);
  for (const char* origin : {"null", "http://example.com:9", "http://localhost:3000",
                             "http://localhost.example.com:9", "http://localhost:9@example.com"}) {
    CHECK(status("localhost:9", origin) == 403);
  }
}

TEST_CASE("a legacy session belongs to its token, and DELETE ends it") {
  const HttpServer server;
  const Headers session = server.open_session();
  Headers borrowed = bearer(kReaderToken);
  borrowed.insert(session.begin(), session.end());
  const std::string list = request(1, "tools/list");

  CHECK(server.ask(post(list)).status == 400);
  CHECK(server.ask(post(list, borrowed)).status == 404);
  CHECK(server.ask(head(borrowed, "DELETE /mcp HTTP/1.1")).status == 404);
  CHECK(server.ask(post(list, session)).body == Mentions{"delete_records"});
  CHECK(server.ask(head(session, "GET /mcp HTTP/1.1")).status == 405);
  CHECK(server.ask(head(session, "DELETE /mcp HTTP/1.1")).status == 200);
  CHECK(server.ask(post(list, session)).status == 404);
}

}  // namespace
}  // namespace rowtalk::test
