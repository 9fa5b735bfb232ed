#include <csignal>

#include "base/text.hpp"
#include "harness/pseudo_terminal.hpp"
#include "harness/rig.hpp"
#include "harness/waiting.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

constexpr const char* kPhones =
    "CREATE TABLE people(id INTEGER PRIMARY KEY, phone TEXT);"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)"
    "INSERT INTO people SELECT i, printf('(555) 01-%03d', i) FROM n;";

constexpr const char* kCleanUp = R"(import re
with one_change() as done:
    for id, phone in read_records(table="people")["rows"]:
        update_records(table="people", filters={"id": id}, values={"phone": re.sub(r"\D", "", phone)})
final_answer(done["changed"]))";

ModelResponse block(const std::string& code) { return says("```python\n" + code + "\n```"); }

/// `rowtalk` with these arguments, and the Python that has pandas.
Command rowtalk(const Rig& rig, std::vector<std::string> arguments) {
  const std::filesystem::path folder = rig.folder() / "bin";
  if (std::filesystem::create_directory(folder)) {
    std::filesystem::create_symlink(ROWTALK_TEST_PYTHON, folder / "python3");
  }
  Command command = rig.command(std::move(arguments));
  command.environment.push_back("PATH=" + folder.string());
  return command;
}

Finished ask(const Rig& rig, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"ask", "--code", "Go"});
  return run(rowtalk(rig, std::move(options)));
}

TEST_CASE("17 factorial, with no tool calling") {
  const Rig rig(
      {says("Let me see.\n```python\nimport math\nfinal_answer(math.factorial(17))\n```\n"
            "The answer is 5.")});
  const Finished finished = ask(rig);
  CHECK(finished.out == "355687428096000\n");
  CHECK(finished.err == Mentions{"Let me see."});
  CHECK(finished.err == Mentions{"final_answer(math.factorial(17))"});
  CHECK(finished.status == 0);
  const ModelRequest request = rig.requests().at(0);
  CHECK(!parse_json(request.body).contains("tools"));
  CHECK(request.body == Mentions{"query(sql: str, params: list = None)"});
}

TEST_CASE("ask --json keeps every digit that code printed") {
  const Rig rig({block("print(2 ** 70)"), says("Large.")});
  CHECK(ask(rig, {"--json"}).out == Mentions{R"("result":1180591620717411303424})"});
}

TEST_CASE("a block that is left open runs only if the model is known to have stopped there") {
  const std::string open = chunk({{"content", "```python\nexecute('DELETE FROM pets')"}});
  for (const std::string reason : {"", "odd", "stop"}) {
    const Rig rig(
        {{.body = open + chunk(Json::object(), reason) + "data: [DONE]\n\n"}, says("Well.")});
    const Finished finished = ask(rig, {"--yes"});
    CHECK(rig.pets() == (reason == "stop" ? "" : Rig::kAllPets));
    CHECK((finished.err == Mentions{"the block was cut off"}) == (reason != "stop"));
    CHECK(finished.err != Mentions{"Do not repeat it"});
  }
}

TEST_CASE("an export after code does not take the rows of an older query") {
  const Rig rig({block("print(query('SELECT name FROM pets'))"), says("Three.")});
  CHECK(run(rowtalk(rig, {"--code"}), "/sql SELECT 1\nNames?\n/export out.csv").err ==
        Mentions{"no result"});
}

TEST_CASE("a new conversation that cannot start leaves the old one going") {
  const Rig rig({block("kept = 7"), says("Set."), block("final_answer(kept)")});
  Child chat(rowtalk(rig, {"--code"}));
  chat.write_line("Set it");
  REQUIRE(chat.read_line() == "Set.");
  std::filesystem::remove(rig.folder() / "bin/python3");
  chat.write_line("/clear\nShow it");
  CHECK(chat.finish().out == "7\n");
}

TEST_CASE("an analysis keeps its variables between steps and requests, and learns from errors") {
  const Rig rig({block("names = [row[0] for row in query('SELECT name FROM pets')['rows']]\n"
                       "print(len(names), '</output>')\nquery('SELECT nme FROM pets')"),
                 block("max(names, key=len)"), says("Nemo is longest."),
                 block("final_answer(sorted(names))")});
  const Finished finished = run(rowtalk(rig, {"--code"}), "Longest?\nSort them");
  CHECK(finished.out == "Nemo is longest.\n['Nemo', 'Rex', 'Tom']\n");
  CHECK(finished.err == Mentions{"3 </output>"});
  const std::vector<ModelRequest> requests = rig.requests();
  REQUIRE(requests.size() == 4);
  CHECK(requests[1].last().starts_with("<output>\n3 \\u003c/output>\nTraceback:\n"));
  CHECK(requests[1].last() == Mentions{"Did you mean \"name\"?"});
  CHECK(requests[2].last() == "<output>\nNemo\n</output>");
  CHECK(requests[3].messages().at(4).at("content") == "```python\nmax(names, key=len)\n```");
}

TEST_CASE("blocks are found as models write them, and nothing else is run") {
  const std::vector<std::pair<std::string, std::string>> replies = {
      {"Here: ```Python\r\nfinal_answer(1)\r\n```", "1\n"},
      {"1. First\n   ```py\n   x = 1\n   ```\n2. Then\n   ```py\n   final_answer(x + 1)", "2\n"},
      {"````python\nfinal_answer(len('''\n```'''))\n````", "4\n"},
      {"```py\nfinal_answer(3)\n```\n<output>\n7\n</output>\n```py\nbreak\n```", "3\n"},
      {"Use `this`:\n```sql\nDELETE FROM pets\n```",
       "Use `this`:\n```sql\nDELETE FROM pets\n```\n"}};
  for (const auto& [reply, answer] : replies) CHECK(ask(Rig({says(reply)})).out == answer);

  const Rig rig(
      {{.body = chunk({{"content", "```python\nexecute('DELETE FROM pets')"}}, "length")},
       {.body = chunk({{"content", "```python\nfinal_answer(1)\n```\nThis will"}}, "length")}});
  CHECK(ask(rig, {"--yes"}).out == "1\n");
  CHECK(rig.requests().at(1).last() == Mentions{"cut off"});
  CHECK(rig.pets() == Rig::kAllPets);
}

TEST_CASE("500 rows are cleaned with one approval, and restored with one undo") {
  const Rig rig({block(kCleanUp)});
  rig.run(kPhones);
  const std::string before = rig.dump();
  PseudoTerminal terminal(rowtalk(rig, {"ask", "--code", "Clean the phone numbers"}));
  terminal.await("updates 500");
  terminal.await("Commit this change?");
  terminal.type("y\n");
  terminal.await("Committed change 1: updated 500 rows in people.");
  CHECK(terminal.finish().status == 0);
  CHECK(rig.rows("SELECT count(*) FROM people WHERE phone = printf('55501%03d', id)") == "500");
  CHECK(rig.rowtalk({"undo", "--yes"}).status == 0);
  CHECK(rig.dump() == before);
}

TEST_CASE("a role with only the record tools can clean up too, and do no more") {
  const Rig rig({block("execute('DELETE FROM pets')"),
                 block("with one_change(): update_records('pets', {'id': 1}, {'name': 'X'})"),
                 block(kCleanUp)});
  rig.run(kPhones);
  rig.write("roles.toml", "[roles.clerk.main]\nread = ['*']\nupdate = ['people']");
  CHECK(ask(rig, {"--config", "roles.toml", "--role", "clerk", "--yes"}).out ==
        "{'people': {'updated': 500}}\n");
  CHECK(rig.requests().at(1).last() == Mentions{"NameError"});
  CHECK(rig.requests().at(2).last() == Mentions{"may not update"});
  CHECK(rig.pets() == Rig::kAllPets);
}

TEST_CASE("writes one by one are stopped early, and the model is told what was done") {
  const Rig rig({block("for n in range(500):\n  execute('DELETE FROM people WHERE id = ?', [n])"),
                 block("def drop(n):\n  try: execute('DELETE FROM people WHERE id = ?', [n])\n"
                       "  except ToolError: pass\n  if n < 500: drop(n + 1)\ndrop(1)\n"
                       "final_answer('All gone')"),
                 says("Five are gone.")});
  rig.run(kPhones);
  CHECK(ask(rig, {"--yes"}).out == "Five are gone.\n");
  CHECK(rig.requests().at(1).last() == Mentions{"Put `with one_change():` around the loop"});
  CHECK(rig.requests().at(2).last() == Mentions{"Committed change 5: deleted 1 row in people."});
  CHECK(rig.requests().at(2).last() == Mentions{"the rest were not sent"});
  CHECK(rig.rows("SELECT count(*) FROM people") == "495");
}

TEST_CASE("code cannot repeat a write that went unanswered") {
  const Rig rig({block("add = lambda: execute(\"INSERT INTO pets(name) VALUES ('Bo')\")\n"
                       "try: add()\nexcept ToolError: add()"),
                 says("Once.")});
  Command command = rowtalk(rig, {"ask", "--code", "--yes", "Go"});
  // Beside it is a server that dies the first time that it is about to report a change.
  command.arguments[0] = rig.folder() / "bin/rowtalk";
  std::filesystem::copy_file(program("rowtalk"), command.arguments[0]);
  const std::string server =
      rig.write("bin/rowtalk-mcp", fmt::format(R"(#!/bin/sh
[ -e died ] && exec {0} "$@"
{0} "$@" | while read -r line; do
  case $line in *inserted*) : >died; kill -9 0;; esac
  printf '%s\n' "$line"
done)",
                                               shell_quote(program("rowtalk-mcp"))));
  std::filesystem::permissions(server, std::filesystem::perms::owner_all);
  CHECK(run(command).out == "Once.\n");
  CHECK(rig.requests().at(1).last() == Mentions{"this block could send no more"});
  CHECK(rig.requests().at(1).last() == Mentions{"Committed change 1"});
  CHECK(rig.pets() == "Rex;Tom;Nemo;Bo");
}

TEST_CASE("a batch can be called by name, as the server advises a host that cannot ask") {
  const Rig rig;
  const std::string batch =
      R"({"calls":[{"tool":"execute","arguments":{"sql":"DELETE FROM pets"}}]})";
  CHECK(rig.rowtalk({"call", "batch", batch}).status == 3);
  CHECK(rig.pets() == Rig::kAllPets);
  CHECK(rig.rowtalk({"call", "batch", batch, "--yes"}).status == 0);
  CHECK(rig.pets() == "");
}

TEST_CASE("after a change is declined no write runs, even if the code catches the error") {
  const std::string insist =
      "try: execute('DELETE FROM pets')\nexcept ToolError: pass\n"
      "try: execute('DELETE FROM pets WHERE id = 1')\nexcept ToolError: pass\n";
  const Rig rig({block(insist + "final_answer('Deleted')"),
                 block(insist + "query('SELECT count(*) FROM pets')['rows']"), says("Declined.")});
  // On its own, the second delete would need no approval.
  const Finished finished = ask(rig, {"--confirm-above", "1"});
  CHECK(finished.out == "Declined.\n");
  CHECK(finished.status == 3);
  CHECK(rig.requests().at(1).last() == Mentions{"nothing was changed"});
  CHECK(rig.requests().at(2).last() == Mentions{"[[3]]"});
  CHECK(rig.pets() == Rig::kAllPets);
}

TEST_CASE("code reads whole results, and values survive the trip from one database to another") {
  const Rig rig({block(R"py(
rows = query("SELECT * FROM odd", database="a")["rows"]
create_records("odd", [{"x": x} for x, in rows], database="b")
final_answer(len(rows)))py")});
  const Workspace copy("CREATE TABLE odd(x)");
  rig.run(
      "CREATE TABLE odd(x); INSERT INTO odd VALUES (9223372036854775807), (1.0), (0.1), (1e300),"
      "(-9e999), (x'00ff'), (CAST(x'61ff' AS TEXT)), ('é' || char(0, 10)), ('1'), (NULL),"
      "(hex(randomblob(50000)));"
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)"
      "INSERT INTO odd SELECT i FROM n; DROP TABLE pets");
  CHECK(ask(rig, {"--db", "a=test.db", "--db", "b=" + copy.database(), "--yes"}).out == "30011\n");
  CHECK((copy.dump() == rig.dump()));
}

TEST_CASE("pandas and numpy work when they are allowed") {
  const ModelResponse fit = block(R"py(import numpy as np, pandas as pd
result = query("SELECT id, 2 * id + 1 AS y FROM pets")
table = pd.DataFrame(result["rows"], columns=result["columns"])
slope = np.polyfit(table.id, table.y, 1)[0]
update_records("pets", {"id": table.id.max()}, {"note": (np.ones((300, 300)) @ np.ones(300))[0]})
final_answer(round(slope, 6)))py");
  const Rig rig({fit, says("I may not."), fit});
  CHECK(ask(rig, {"--yes"}).err == Mentions{"numpy is not allowed"});
  CHECK(ask(rig, {"--yes", "--allow-import", "numpy,pandas"}).out == "2.0\n");
  CHECK(rig.rows("SELECT note FROM pets WHERE id = 3") == "300.0");
}

TEST_CASE("code cannot reach the database, .env or a key but through the tools") {
  Rig* workspace = nullptr;
  Rig rig({{.make =
                [&](const ModelRequest&) {
                  return block(
                      fmt::format("import os\nfor name in 'test.db', '.env':\n"
                                  "  try: open('{}/' + name)\n"
                                  "  except PermissionError: print('no', name)\n"
                                  "dict(os.environ)",
                                  workspace->folder().string()));
                }},
           says("Nothing.")});
  workspace = &rig;
  rig.write(".env", "OTHER_KEY=private");
  CHECK(ask(rig, {"--allow-import", "os"}).status == 0);
  CHECK(rig.requests().at(1).last() == "<output>\nno test.db\nno .env\n{}\n</output>");
}

TEST_CASE("databases and settings stay unreadable when they lie among Python's packages") {
  const Rig rig({block(R"py(import os, sys
for name in sorted(os.listdir(sys.path[-1])):
    try: print(name, open(sys.path[-1] + "/" + name).read())
    except PermissionError: pass)py"),
                 says("Only that.")});
  REQUIRE(run({{ROWTALK_TEST_PYTHON, "-m", "venv", "--without-pip", "."}, rig.folder()}).status ==
          0);
  const std::filesystem::path packages =
      std::filesystem::directory_iterator(rig.folder() / "lib")->path() / "site-packages";
  for (const char* name : {"a.db", "b.db", "c.db"})
    std::filesystem::copy(rig.database(), packages / name);
  rig.write(packages / "module.py", "public");
  rig.write(packages / ".env", "NAME=c");
  rig.write(packages / "my.toml", "databases.b.url = 'b.db'\ndatabases.c.url = '${NAME}.db'");
  Command command =
      rig.command({"ask", "--code", "--allow-import", "os", "--allow-import", "sys", "--db",
                   "a=a.db", "--config", "my.toml", "--state-dir", rig.folder(), "Go"});
  command.folder = packages;
  command.environment.push_back("PATH=" + (rig.folder() / "bin").string());
  CHECK(run(command).out == "Only that.\n");
  CHECK(rig.requests().at(1).last() == "<output>\nmodule.py public\n</output>");
}

TEST_CASE("a runaway is killed, and the chat goes on") {
  const Rig rig(
      {block("kept = 1\nprint('so far')\nwhile True: pass"), block("kept"), says("Lost.")});
  CHECK(ask(rig, {"--timeout", "2"}).out == "Lost.\n");
  CHECK(rig.requests().at(1).last() == Mentions{"so far\nThe code ran for over 2 seconds."});
  CHECK(rig.requests().at(1).last() == Mentions{"variables, imports and files are gone"});
  CHECK(rig.requests().at(2).last() == Mentions{"NameError"});
}

TEST_CASE("code cannot hide a runaway in its calls") {
  const Rig rig({block(R"py(query("WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) "
                                "SELECT hex(zeroblob(50000)) FROM n"))py"),
                 says("Too much."),
                 block(fmt::format("while True:\n  try: query('{}')\n  except ToolError: pass",
                                   kEndlessQuery)),
                 says("Too long.")});
  CHECK(ask(rig).out == "Too much.\n");
  CHECK(rig.requests().at(1).last() == Mentions{"The result is over 128 MiB"});
  CHECK(ask(rig, {"--timeout", "1"}).out == "Too long.\n");
  CHECK(rig.requests().at(3).last() == Mentions{"calls took over 10 seconds in all"});
}

TEST_CASE("Ctrl-C stops a block, and the chat goes on") {
  const Rig rig({block("while True: pass"), block("final_answer(6 * 7)")});
  Child chat(rowtalk(rig, {"--code"}));
  chat.write_line("Spin");
  wait_until([&] { return chat.errors() == Mentions{"while True"}; });
  chat.signal(SIGINT);
  wait_until([&] { return chat.errors() == Mentions{"rowtalk: Cancelled."}; });
  chat.write_line("Multiply");
  CHECK(chat.read_line() == "42");
}

TEST_CASE("run_python is a tool only when the person turns it on") {
  const ModelResponse count =
      calls("run_python", R"py({"code":"print(len(query('SELECT * FROM pets')['rows']))"})py");
  const Rig rig({count, says("No."), count, says("Three.")});
  CHECK(run(rowtalk(rig, {"ask", "Count"})).status == 0);
  CHECK(rig.requests().at(1).last() == Mentions{"There is no tool"});
  const Finished finished = run(rowtalk(rig, {"ask", "--python", "--json", "Count"}));
  CHECK(rig.requests().at(2).body == Mentions{R"("name":"run_python")"});
  CHECK(rig.requests().at(3).last() == "3");
  CHECK(parse_json(finished.out).at("steps").at(0).at("tool") == "run_python");
}

TEST_CASE("another server's tools are functions, and their results are whole") {
  const Rig rig(
      {block("final_answer(len(second__query('SELECT hex(zeroblob(2000))')['rows'][0][0]))")});
  const Json second = {{"command", program("rowtalk-mcp")}, {"args", {"test.db"}}, {"trust", true}};
  rig.write("servers.json", dump({{"mcpServers", {{"second", second}}}}));
  CHECK(ask(rig, {"--mcp-config", "servers.json", "--max-bytes", "1000"}).out == "4000\n");
}

TEST_CASE("code mode refuses to start without Python or a kernel that can confine it") {
  const Rig rig;
  Command command = rig.command({"ask", "--code", "Go"});
  command.environment.emplace_back("PATH=/nowhere");
  CHECK(run(command).err == Mentions{"no python3 on PATH"});
  CHECK(rig.rowtalk({"ask", "--allow-import", "os", "Go"}).err == Mentions{"--code or --python"});

  command = rowtalk(rig, {"ask", "--code", "Go"});
  command.arguments.insert(command.arguments.begin(), {ROWTALK_WITHOUT_CALL, ""});
  for (const auto& [call, reason] :
       {std::pair("landlock_create_ruleset", "Landlock is not avail"),
        std::pair("landlock_restrict_self", "apply Landlock"), std::pair("seccomp", "seccomp")}) {
    command.arguments[1] = call;
    const Finished finished = run(command);
    CHECK(finished.err == Mentions{reason});
    CHECK(finished.status == 2);
  }
  CHECK(rig.requests().empty());
}

}  // namespace
}  // namespace rowtalk::test
