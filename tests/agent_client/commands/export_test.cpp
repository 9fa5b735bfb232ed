#include <csignal>

#include "harness/pseudo_terminal.hpp"
#include "harness/rig.hpp"
#include "harness/waiting.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

std::string counting_to(const std::string& last, const std::string& value = "i") {
  return "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT " + last +
         ") SELECT " + value + " AS i FROM n";
}

/// Fails at row 100,000, long after the first pieces have gone out.
const std::string kBreaksOff = counting_to("-1", "iif(i < 100000, i, json('{'))");

struct Exports : Rig {
  Exports() { fs::create_directory(out); }

  std::string files() const {
    std::string names;
    for (const auto& entry : fs::directory_iterator(out)) names += entry.path().filename();
    return names;
  }

  fs::path out = folder() / "out";
};

TEST_CASE_FIXTURE(Exports, "query prints a result in each format") {
  const auto printed = [&](const std::string& format) {
    return rowtalk({"query", "SELECT 9007199254740993 AS id, ? AS note", "--params", R"(["=1"])",
                    "--format", format})
        .out;
  };
  CHECK(printed("CSV") == "id,note\n9007199254740993,'=1\n");
  CHECK(printed("json") ==
        "[\n"
        R"({"id":{"number":"9007199254740993"},"note":"=1"})"
        "\n]\n");
  CHECK(printed("markdown") == "| id | note |\n| ---: | --- |\n| 9007199254740993 | =1 |\n");
  CHECK(printed("table") == Mentions{"9007199254740993"});
  CHECK(rowtalk({"query", "-", "--format=csv"}, "\xEF\xBB\xBFSELECT 1 AS a;\r\n").out == "a\n1\n");
}

TEST_CASE_FIXTURE(Exports, "query only reads") {
  const Finished end = rowtalk({"query", "DELETE FROM pets", "--yes"});
  CHECK(end.status == 1);
  CHECK(pets() == kAllPets);
}

TEST_CASE_FIXTURE(Exports, "a long result is exported whole") {
  const Finished end = rowtalk({"query", counting_to("200000"), "-o", "out/n.CSV"});
  CHECK(end.err == Mentions{"Wrote 200000 rows"});
  std::string expected = "i\n";
  for (int i = 1; i <= 200'000; ++i) expected += std::to_string(i) + '\n';
  CHECK((read_text_file(out / "n.CSV") == expected));
  CHECK(files() == "n.CSV");
}

TEST_CASE_FIXTURE(Exports, "an export that breaks off fails loudly, and leaves the old file") {
  write("out/n.csv", "old");
  const Finished end = rowtalk({"query", kBreaksOff, "-o", "out/n.csv", "--force"});
  CHECK(end.status == 1);
  CHECK(end.err == Mentions{"Nothing was written"});
  CHECK(read_text_file(out / "n.csv") == "old");
  CHECK(files() == "n.csv");

  const Finished piped = rowtalk({"query", kBreaksOff, "--format=json"});
  CHECK(piped.status == 1);
  CHECK_FALSE(parse_json_if_valid(piped.out));
}

TEST_CASE_FIXTURE(Exports, "an export that is stopped leaves no file, and no lock") {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    Child child(command({"query", counting_to("-1") + " CROSS JOIN pets", "-o", "out/n.csv"}));
    wait_until([&] { return !files().empty() && fs::file_size(out / files()) > 0; });
    child.signal(signal);
    CHECK(child.finish().status != 0);
    CHECK(files().empty());
    run("PRAGMA busy_timeout = 30000; UPDATE pets SET name = name || ''");
  }
}

TEST_CASE_FIXTURE(Exports, "a reader that has seen enough ends the query quietly") {
  Command piped = command({});
  piped.arguments = {"/bin/sh", "-c", R"("$0" query "$1" --format csv | head -n 2)",
                     program("rowtalk"), counting_to("-1") + " CROSS JOIN pets"};
  const Finished end = test::run(piped);
  CHECK(end.out == "i\n1\n");
  CHECK(end.err.empty());
  run("PRAGMA busy_timeout = 30000; DELETE FROM pets");
}

TEST_CASE_FIXTURE(Exports, "a file is replaced only with consent, and keeps its permissions") {
  const std::vector<std::string> arguments = {"query", "SELECT 1 AS a", "-o", "out/a.csv", "--yes"};
  const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(write("out/a.csv", "old"), owner_only);
  CHECK(rowtalk(arguments).err == Mentions{"--force"});
  for (const std::string answer : {"n", "y"}) {
    CHECK(read_text_file(out / "a.csv") == "old");
    PseudoTerminal person(command(arguments));
    person.await("Replace it?");
    person.type(answer + '\n');
    CHECK(person.finish().status == (answer == "y" ? 0 : 1));
  }
  CHECK(read_text_file(out / "a.csv") == "a\n1\n");
  CHECK(fs::status(out / "a.csv").permissions() == owner_only);
}

TEST_CASE_FIXTURE(Exports, "what cannot be written is named") {
  CHECK(rowtalk({"query", "SELECT 1", "-o", "out/a.xlsx"}).err == Mentions{".csv"});
  CHECK(rowtalk({"query", "SELECT 1", "-o", "nowhere/a.csv"}).err == Mentions{"No such file"});
  CHECK(rowtalk({"query", "SELECT 1", "-o", "out", "--format=csv"}).err == Mentions{"ordinary"});
}

TEST_CASE_FIXTURE(Exports, "stored control characters do not reach a screen through CSV") {
  PseudoTerminal person(command({"query", "SELECT char(27) || '[2J' AS a", "--format=csv"}));
  const std::string screen = person.finish().out;
  CHECK(screen == Mentions{"[2J"});
  CHECK(screen != Mentions{"\x1b[2J"});
}

TEST_CASE_FIXTURE(Exports, "tools and call have JSON for scripts") {
  const Json tools = parse_json(rowtalk({"tools", "--json", "--role=reader"}).out);
  CHECK(tools.size() == 5);
  CHECK(tools[2]["inputSchema"]["required"][0] == "sql");
  CHECK(rowtalk({"call", "--json", "query", sql("SELECT 2.0")}).out ==
        Mentions{R"("rows":[[2.0]])"});
  CHECK(parse_json(rowtalk({"call", "--json", "describe_schema"}).out)["result"].is_string());
  const Finished declined = rowtalk({"call", "--json", "execute", sql("DELETE FROM pets")});
  CHECK(declined.status == 3);
  CHECK(parse_json(declined.out)["error"] == "declined");
}

}  // namespace
}  // namespace rowtalk::test
