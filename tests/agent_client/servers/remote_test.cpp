#include <csignal>

#include "base/text.hpp"
#include "harness/pseudo_terminal.hpp"
#include "harness/rig.hpp"
#include "harness/waiting.hpp"
#include "servers/toolbox.hpp"
#include "settings/remote_settings.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kToken = "editor-token-0123456789";

/// The rig's database behind `rowtalk-mcp --http`, whose operator approves everything.
class Shared : public Rig {
 public:
  explicit Shared(const std::vector<ModelResponse>& script = {}) : Rig(script) {
    write("team.toml", fmt::format("[tokens]\neditor = '{}'", kToken));
    serve("0");
  }

  void serve(const std::string& port) {
    server_.emplace(Command{
        {program("rowtalk-mcp"), "test.db", "--config", "team.toml", "--yes", "--http", port},
        folder()});
    wait_until([&] { return server_->errors() == Mentions{"/mcp\n"}; });
    const std::string banner = server_->errors();
    url_ = banner.substr(0, banner.find("/mcp\n")).substr(banner.find("http://"));
  }

  void stop() { server_.reset(); }
  const std::string& url() const { return url_; }

  /// The address of odd_server.py, which stands between us and the server.
  std::string go_between() {
    go_between_.emplace(
        Command{{"/usr/bin/env", "python3", source_file("tests/agent_client/servers/odd_server.py"),
                 "http", url_ + "/mcp"},
                folder()});
    return go_between_->read_line().value_or("");
  }

  Command at(const std::string& url, Words arguments, const std::string& token = kToken) const {
    arguments.insert(arguments.end(), {"--server", url});
    Command result = command(std::move(arguments));
    result.environment.push_back("ROWTALK_TOKEN=" + token);
    return result;
  }

  Finished remotely(Words arguments) const { return test::run(at(url_, std::move(arguments))); }

 private:
  std::optional<Child> server_;
  std::optional<Child> go_between_;
  std::string url_;
};

const std::string kDeleteRex = sql("DELETE FROM pets WHERE id = 1");

TEST_CASE("on a remote server the person approves each change, though its operator would") {
  const Shared rig({calls("execute", kDeleteRex), says("Done.")});
  CHECK(rig.remotely({"call", "execute", kDeleteRex}).status == 3);
  CHECK(rig.pets() == Rig::kAllPets);

  PseudoTerminal terminal(rig.at(rig.url(), {"ask", "--verbose", "Delete Rex"}));
  terminal.await("Commit this change? [y/N]");
  terminal.type("y\n");
  const Finished finished = terminal.finish();
  CHECK(finished.out == Mentions{"To undo it: rowtalk undo 1 --server " + rig.url()});
  CHECK(finished.out + rig.requests().at(1).body != Mentions{kToken});
  CHECK(rig.requests().at(0).last() == Mentions{"note TEXT"});
  CHECK(rig.pets() == "Tom;Nemo");

  CHECK(rig.remotely({"undo", "--yes"}).out == "Undid change 1.\n");
  CHECK(rig.remotely({"call", "--confirm-above", "1", "execute", kDeleteRex}).status == 0);
}

TEST_CASE("a chat outlives a restart of the remote server") {
  Shared rig({says("Hi"), calls("execute", kDeleteRex), says("Done.")});
  Child chat(rig.at(rig.url(), {"--yes"}));
  chat.write_line("Hello");
  REQUIRE(chat.read_line() == "Hi");
  rig.stop();
  chat.write_line("Anyone there?");
  wait_until([&] { return chat.errors() == Mentions{"Cannot reach " + rig.url()}; });
  rig.serve(rig.url().substr(rig.url().rfind(':') + 1));
  chat.write_line("Delete Rex");
  CHECK(chat.finish().out == "Done.\n");
  CHECK(rig.pets() == "Tom;Nemo");
}

TEST_CASE("a remote write whose reply was lost is neither repeated nor claimed") {
  Shared rig;
  const Finished finished =
      run(rig.at(rig.go_between() + "/lossy",
                 {"call", "--yes", "execute", sql("INSERT INTO pets(name) VALUES ('Bo')")}));
  CHECK(finished.err == Mentions{"It is not known whether the change was committed"});
  CHECK(finished.err == Mentions{"It may be change 1: INSERT"});
  CHECK(rig.pets() == "Rex;Tom;Nemo;Bo");
}

TEST_CASE("the token follows no redirect, takes no proxy to loopback, and is not quoted") {
  Shared rig;
  const std::string odd = rig.go_between();
  CHECK(run(rig.at(odd + "/redirect", {"tools"})).err == Mentions{"A redirect is not followed"});
  Command proxied = rig.at(rig.url(), {"tools"});
  proxied.environment.push_back("http_proxy=" + odd);
  CHECK(run(proxied).status == 0);
  CHECK(read_text_file(rig.folder() / "calls") == "/redirect;");

  CHECK(run(rig.at(odd, {"tools"})).err ==
        Mentions{"status 401. Unknown: [key] Check the address and ROWTALK_TOKEN."});
  CHECK(run(rig.at(rig.url(), {"tools"}, "wrong")).err == Mentions{"status 401"});
  CHECK(run(rig.at(rig.url(), {"tools"}, "")).err == Mentions{"Set ROWTALK_TOKEN"});
  CHECK(run(rig.at(rig.url(), {"tools"}, "a\r\nHost: b")).status == 2);
}

TEST_CASE("credentials leave this computer unencrypted only if that is allowed") {
  const std::map<std::string, std::string> key = {{"X-Key", "k"}};
  CHECK_THROWS_AS(settings::rowtalk_url("http://db.example", false), Error);
  CHECK_THROWS_AS(settings::rowtalk_url("http://127.0.0.1.example", false), Error);
  CHECK_THROWS_AS(settings::rowtalk_url("https://al:pw@db.example", false), Error);
  CHECK_THROWS_AS(settings::remote_server("http://db.example", key, false), Error);
  CHECK_THROWS_AS(settings::remote_server("http://db.example?key=k", {}, false), Error);
  CHECK(settings::rowtalk_url("http://db.example", true) == "http://db.example/mcp");
  CHECK(settings::rowtalk_url("HTTPS://db.example/a", false) == "https://db.example/a");
  CHECK(settings::remote_server("http://db.example/key/mcp", {}, false).shown_url ==
        "http://db.example/…");
}

TEST_CASE("headers that the transport sets itself may be in a server's entry") {
  const Shared rig;
  const Json headers = {{"Authorization", std::string("Bearer ") + kToken},
                        {"Content-Type", "application/json"},
                        {"accept", "text/event-stream"}};
  const Json entry = {{"url", rig.url() + "/mcp"}, {"headers", headers}, {"trust", true}};
  rig.write("mcp.json", dump({{"mcpServers", {{"team", entry}}}}));
  CHECK(rig.rowtalk({"call", "--mcp-config", "mcp.json", "team__query", sql("SELECT 42")}).out ==
        Mentions{"[[42]]"});
}

TEST_CASE("options that a remote server decides are refused") {
  const Shared rig;
  for (const Words& words : std::vector<Words>{{"test.db"},
                                               {"tools", "--db", "test.db"},
                                               {"tools", "--role", "reader"},
                                               {"tools", "--max-bytes", "500"},
                                               {"host-config", "cursor", "--yes"}}) {
    const Finished finished = rig.remotely(words);
    CHECK(finished.err == Mentions{"cannot be used with --server"});
    CHECK(finished.status == 2);
  }
}

struct Nobody : servers::Person {
  std::optional<bool> confirm(std::string_view /*text*/, std::string_view /*question*/) override {
    return std::nullopt;
  }
  std::optional<std::string> enter(std::string_view /*prompt*/) override { return std::nullopt; }
  void tell(std::string_view message) override { FAIL_CHECK(message); }
};

/// Has room for only so many rows.
struct Counter : rows::Sink {
  explicit Counter(int64_t most) : room(most) {}
  void begin(std::span<const std::string> /*columns*/) override {}
  void add(std::span<const rows::Cell> /*row*/) override {
    if (--room < 0) throw std::length_error("Full.");
  }
  void end() override {}

  int64_t room;
};

TEST_CASE(
    "a whole result arrives from a child and over HTTP, and a full sink stops only the call") {
  std::signal(SIGPIPE, SIG_IGN);
  const Shared rig;
  const std::string many =
      sql("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000) SELECT i "
          "FROM n");
  for (const servers::Address& address : std::vector<servers::Address>{
           servers::Launch{.program = program("rowtalk-mcp"),
                           .arguments = {rig.database(), "--state-dir", rig.folder()}},
           settings::remote_server(rig.url() + "/mcp",
                                   {{"Authorization", std::string("Bearer ") + kToken}}, false)}) {
    Nobody nobody;
    servers::Toolbox toolbox({.address = address}, {}, nobody, {});
    const auto read = [&](const std::string& arguments, int64_t room) {
      Counter counter(room);
      return toolbox.read_whole(toolbox.tool("query"), arguments, counter, {});
    };
    CHECK_THROWS_AS(read(many, 10), std::length_error);
    CHECK_THROWS_AS(read(sql("SELECT * FROM nothing_here"), 10), Error);
    CHECK(read(many, 100000) == 100000);
  }
}

}  // namespace
}  // namespace rowtalk::test
