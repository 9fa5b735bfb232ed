#include <csignal>

#include <fmt/core.h>
#include <unistd.h>

#include "base/text.hpp"
#include "harness/rig.hpp"
#include "harness/waiting.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

/// A copy of `rowtalk` that finds a shell script beside it for its server. The script notes its
/// process id and its environment, and then runs `script`, in which `$real` is the real server.
class Wrapped : public Rig {
 public:
  explicit Wrapped(const std::vector<ModelResponse>& responses,
                   const std::string& script = R"(exec "$real" "$@")")
      : Rig(responses) {
    const std::string server =
        write("bin/rowtalk-mcp", fmt::format("#!/bin/sh\necho $$ >pid; env >env; real={}\n{}\n",
                                             shell_quote(program("rowtalk-mcp")), script));
    fs::permissions(server, fs::perms::owner_all);
    fs::copy_file(program("rowtalk"), folder() / "bin/rowtalk");
  }

  Command wrapped(std::vector<std::string> arguments) const {
    Command result = command(std::move(arguments));
    result.arguments[0] = folder() / "bin/rowtalk";
    return result;
  }

  pid_t server() const { return std::stoi(read_text_file(folder() / "pid")); }

  void wait_for_write_to_begin() const {
    wait_until([&] { return fs::exists(database() + "-journal"); });
  }
};

/// A script for Wrapped: the first server is killed just as it sends a line that has `text` in it.
std::string dies_on_sending(const std::string& text) {
  return fmt::format(R"([ -e died ] && exec "$real" "$@"
"$real" "$@" | while read -r line; do
  case $line in *{}*) touch died; kill -9 0;; esac
  printf '%s\n' "$line"
done)",
                     shell_quote(text));
}

const ModelResponse kEndlessWrite =
    calls("execute", sql(std::string("DELETE FROM pets WHERE id = 1; ") + kEndlessQuery));

TEST_CASE("the server has its own process group, and no key or stray variable") {
  const Wrapped rig({says("Hi")});
  rig.write("roles.toml", "# ${OPENAI_API_KEY}\n[databases.main]\nurl = \"${SHOP}\"\n");
  rig.write(".env", "SHOP=test.db\nOTHER_SECRET=1\nTMPDIR=/nowhere");
  Command command = rig.wrapped({"--config", "roles.toml"});
  command.environment.back() = "AWS_SECRET=1";
  Child chat(command);
  chat.write_line("Hello");
  REQUIRE(chat.read_line() == "Hi");
  CHECK(::getpgid(rig.server()) == rig.server());
  const std::string environment = read_text_file(rig.folder() / "env");
  CHECK(environment == Mentions{"SHOP=test.db"});
  for (const char* secret : {Rig::kKey, "SECRET", "TMPDIR"}) CHECK(environment != Mentions{secret});
  CHECK(chat.finish().status == 0);
  CHECK(::kill(rig.server(), 0) != 0);
}

TEST_CASE("a tool that is not offered is refused in the server's own words") {
  const Rig rig;
  const Finished finished =
      rig.rowtalk({"call", "--role", "reader", "execute", sql("DELETE FROM pets")});
  CHECK(finished.err == Mentions{R"(The role "reader" may not use execute.)"});
  CHECK(finished.status == 2);
  CHECK(rig.pets() == Rig::kAllPets);
}

TEST_CASE("the server gets a database's password by its environment, and only where it is safe") {
  const Wrapped rig({}, R"(echo "$@" >arguments; exec "$real" "$@")");
  const std::string url = "postgresql://al:hunter2@/crm?host=" + rig.folder().string();
  const auto environment_with = [&](const std::string& database) {
    Command command = rig.wrapped({"tools", "--db", "test.db", "--db", database});
    command.environment = {"PGPASSWORD=pg",
                           "PGSSLMODE=require",
                           "PGADMIN_SECRET=1",
                           "ROWTALK_DUCKDB_MEMORY=1GiB",
                           "ROWTALK_LIBPG_QUERY=libpg_query.so",
                           "ROWTALK_TOKEN=SECRET"};
    CHECK(run(command).status == 0);
    return read_text_file(rig.folder() / "env");
  };
  const std::string environment = environment_with("crm=" + url);
  for (const char* part : {"hunter2", "PGPASSWORD=pg", "PGSSLMODE", "DUCKDB_MEMORY", "LIBPG_QUERY"})
    CHECK(environment == Mentions{part});
  CHECK(environment != Mentions{"SECRET"});
  CHECK(read_text_file(rig.folder() / "arguments") != Mentions{"hunter2"});

  rig.write(".env", "CRM=" + url);
  CHECK(environment_with("crm=env://CRM") != Mentions{"PGPASSWORD"});
}

TEST_CASE("a lost write is looked for in the history of its own database") {
  const Wrapped rig({}, dies_on_sending("inserted"));
  Outsider(rig.folder() / "zoo.db").run("CREATE TABLE cages(label)");
  CHECK(run(rig.wrapped({"call", "--yes", "--db", "test.db", "--db", "zoo=zoo.db", "execute",
                         R"j({"database":"zoo","sql":"INSERT INTO cages VALUES (1)"})j"}))
            .err == Mentions{"Committed change 1 of zoo: inserted 1 row in cages."});
}

TEST_CASE("the server is looked for on PATH when it is not beside the agent") {
  const Wrapped rig({});
  fs::remove(rig.folder() / "bin/rowtalk-mcp");
  Command command = rig.wrapped({"tools"});
  const auto run_with_path = [&](const fs::path& path) {
    Command with_path = command;
    with_path.arguments.insert(with_path.arguments.begin(),
                               {"/usr/bin/env", "PATH=" + path.string()});
    return run(with_path);
  };
  CHECK(run_with_path(rig.folder()).err ==
        Mentions{"Cannot find rowtalk-mcp beside rowtalk or on PATH"});
  CHECK(run_with_path(fs::path(program("rowtalk-mcp")).parent_path()).out == Mentions{"query(sql"});
}

TEST_CASE("a server that crashes as it starts is quoted") {
  const Wrapped rig({}, "echo 'No libsqlite3.' >&2; exit 127");
  const Finished finished = run(rig.wrapped({"tools"}));
  CHECK(finished.err == Mentions{"ended as it started (exit status 127). No libsqlite3.\n"});
  CHECK(finished.status == 1);
}

TEST_CASE("a server that died between requests is started again") {
  const Wrapped rig(
      {says("Hi"), calls("execute", sql("DELETE FROM pets WHERE id = 1")), says("Done")});
  Child chat(rig.wrapped({"--yes"}));
  chat.write_line("Hello");
  REQUIRE(chat.read_line() == "Hi");
  ::kill(rig.server(), SIGKILL);
  chat.write_line("Delete Rex");
  const Finished finished = chat.finish();
  CHECK(finished.err == Mentions{"was started again"});
  CHECK(finished.status == 0);
  CHECK(rig.pets() == "Tom;Nemo");
}

TEST_CASE("a read that the server dropped is tried once more") {
  const Wrapped rig({}, dies_on_sending("Nemo"));
  const Finished finished = run(rig.wrapped({"call", "query", sql("SELECT name FROM pets")}));
  CHECK(finished.out == Mentions{"Nemo"});
  CHECK(finished.err == Mentions{"was started again"});
}

TEST_CASE("a write whose reply was lost is found in the history, and not replayed") {
  const Wrapped rig({calls("execute", sql("INSERT INTO pets(name) VALUES ('Bo')")), says("Added.")},
                    dies_on_sending("inserted"));
  const Finished finished = run(rig.wrapped({"ask", "--yes", "Add Bo"}));
  CHECK(finished.err == Mentions{"The server stopped during the call."});
  CHECK(finished.err == Mentions{"Committed change 1: inserted 1 row in pets."});
  CHECK(rig.requests().at(1).last() == Mentions{"It must not be repeated."});
  CHECK(rig.pets() == "Rex;Tom;Nemo;Bo");
}

TEST_CASE("a lost write is said to be unknown when the server will not start again") {
  const Wrapped rig({}, "[ -e died ] && exit 1\n" + dies_on_sending("deleted"));
  const Finished finished = run(rig.wrapped({"call", "--yes", "execute", sql("DELETE FROM pets")}));
  CHECK(finished.err == Mentions{"It is not known whether the change was committed"});
  CHECK(finished.status == 1);
}

TEST_CASE("a write that died part way is not replayed, nor mistaken for the one before it") {
  const Wrapped rig({kEndlessWrite, says("It failed.")});
  REQUIRE(rig.rowtalk({"call", "--yes", "execute", sql("DELETE FROM pets WHERE id = 3")}).status ==
          0);
  Child ask(rig.wrapped({"ask", "--yes", "Delete Rex"}));
  rig.wait_for_write_to_begin();
  ::kill(rig.server(), SIGKILL);
  CHECK(ask.finish().err == Mentions{"The history shows that nothing was committed."});
  CHECK(rig.pets() == "Rex;Tom");
}

TEST_CASE("Ctrl-C stops running SQL, says what became of it, and keeps the server") {
  const Wrapped rig(
      {kEndlessWrite, calls("query", sql("SELECT count(*) FROM pets")), says("Three.")});
  Child chat(rig.wrapped({"--yes", "--timeout", "600"}));
  chat.write_line("Delete Rex");
  rig.wait_for_write_to_begin();
  const pid_t server = rig.server();
  chat.signal(SIGINT);
  chat.write_line("How many are there?");
  const Finished finished = chat.finish();
  CHECK(finished.err == Mentions{"was cancelled. The history shows that nothing was committed."});
  CHECK(finished.out == "Three.\n");
  CHECK(rig.server() == server);
  CHECK(rig.pets() == Rig::kAllPets);
}

}  // namespace
}  // namespace rowtalk::test
