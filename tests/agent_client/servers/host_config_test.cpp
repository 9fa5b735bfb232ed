#include "harness/rig.hpp"
#include "options/toml_library.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using Words = std::vector<std::string>;

/// The entry that `host-config` prints, as its host would read it.
Json entry_in(const std::string& printed, const std::string& host) {
  if (host != "codex") {
    return parse_json(printed).at(host == "vscode" ? "servers" : "mcpServers").at("rowtalk");
  }
  std::ostringstream json;
  json << toml::json_formatter(toml::parse(printed));
  return parse_json(json.str()).at("mcp_servers").at("rowtalk");
}

/// Starts the server as a host would, in a folder of the host's, and returns its reply to `method`.
std::string reply_of(const Json& entry, const std::string& method, const Json& params) {
  const TemporaryFolder elsewhere;
  Words words = entry.at("args");
  words.insert(words.begin(), entry.at("command"));
  Child server({.arguments = words, .folder = elsewhere.path()});
  server.write_line(
      R"({"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"host","version":"1"}}})");
  REQUIRE_MESSAGE(server.read_line(), server.errors());
  server.write_line(dump({{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", params}}));
  return server.read_line().value_or("");
}

std::string execute(const Json& entry, const std::string& statement) {
  return reply_of(entry, "tools/call", {{"name", "execute"}, {"arguments", {{"sql", statement}}}});
}

TEST_CASE("each host's entry starts the server anywhere, with the server's own defaults") {
  for (const char* host :
       {"claude-desktop", "claude-code", "cursor", "vscode", "codex", "gemini"}) {
    const Rig rig;
    const Finished finished = rig.rowtalk({"host-config", host});
    CHECK(finished.err.starts_with("Add this to "));
    const Json entry = entry_in(finished.out, host);
    CHECK(entry.at("args").size() == 1);
    CHECK(execute(entry, "DROP TABLE pets") == Mentions{R"("rowtalk/error":"denied")"});
    execute(entry, "DELETE FROM pets WHERE id = 1");
    CHECK(rig.pets() == "Tom;Nemo");
  }
}

TEST_CASE("an entry has the options that were given, with paths that hold from any folder") {
  const Rig rig;
  rig.write("my \"odd\" roles.toml", "[roles.vet.main]\nread = ['pets']\n");
  const Json entry = entry_in(
      rig.rowtalk({"host-config", "Codex", "--db", "test.db", "--config", "my \"odd\" roles.toml",
                   "--role", "vet", "--max-rows", "200", "--state-dir", "state"})
          .out,
      "codex");
  const std::string folder = std::filesystem::canonical(rig.folder());
  CHECK(entry.at("args") == Json{"--db=" + folder + "/test.db",
                                 "--config=" + folder + "/my \"odd\" roles.toml", "--role=vet",
                                 "--max-rows=200", "--state-dir=" + folder + "/state"});
  CHECK(reply_of(entry, "tools/list", Json::object()) != Mentions{R"("name":"delete_records")"});
}

TEST_CASE("a host's changes go to the journal that rowtalk reads") {
  const Rig rig;
  const auto with_state = [&](Words words) {
    Command command = rig.command(std::move(words));
    command.environment.push_back("XDG_STATE_HOME=" + (rig.folder() / "xdg").string());
    return run(command);
  };
  execute(entry_in(with_state({"host-config", "cursor"}).out, "cursor"),
          "DELETE FROM pets WHERE id = 1");
  CHECK(with_state({"undo", "--yes"}).out == "Undid change 1.\n");
}

TEST_CASE("an entry names variables, and holds no password or token") {
  const Rig rig;
  const auto print = [&](const std::string& host, const Words& options) {
    Command command = rig.command({"host-config", host});
    command.arguments.insert(command.arguments.end(), options.begin(), options.end());
    command.environment = {"CRM=postgresql://al:SECRET@db/crm", "ROWTALK_TOKEN=SECRET"};
    const Finished finished = run(command);
    CHECK(finished.out + finished.err != Mentions{"SECRET"});
    return finished;
  };
  const Finished url = print("cursor", {"--db", "postgresql://al:SECRET@db/crm?sslmode=require"});
  CHECK(url.out == Mentions{"--db=postgresql://al@db/crm?sslmode=require"});
  CHECK(url.err == Mentions{"~/.pgpass"});
  CHECK(print("vscode", {"--db", "env://CRM"}).out == Mentions{R"("CRM": "${env:CRM}")"});
  CHECK(print("codex", {"--db", "env://CRM"}).out == Mentions{R"(env_vars = ["CRM"])"});
  CHECK(print("claude-desktop", {"--db", "env://CRM"}).err == Mentions{"needs CRM"});
  CHECK(
      entry_in(print("claude-code", {"--server", "https://db.example"}).out, "claude-code") ==
      parse_json(
          R"({"type":"http","url":"https://db.example/mcp","headers":{"Authorization":"Bearer ${ROWTALK_TOKEN}"}})"));
  CHECK(print("cursor", {}).err == Mentions{"No database is named"});
  CHECK(print("cursor", {"--db", "absent.db"}).err == Mentions{"There is no file absent.db"});
  CHECK(print("emacs", {}).err == Mentions{"claude-desktop"});
}

}  // namespace
}  // namespace rowtalk::test
