#include "base/text.hpp"
#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

using Words = std::vector<std::string>;

/// The rig's pets as `home`, and a second database, `zoo`.
class TwoDatabases : public Rig {
 public:
  explicit TwoDatabases(const std::vector<ModelResponse>& script = {}) : Rig(script) {
    zoo().run("CREATE TABLE cages(label TEXT); INSERT INTO cages VALUES ('A'), ('B')");
  }

  Outsider zoo() const { return Outsider(folder() / "zoo.db"); }
  std::string cages() const { return zoo().rows("SELECT label FROM cages"); }

  Finished both(Words arguments) const {
    arguments.insert(arguments.end(), {"--yes", "--db", "home=test.db", "--db", "zoo=zoo.db"});
    return rowtalk(std::move(arguments));
  }

  Finished change(const std::string& database, const std::string& statement) const {
    return both({"call", "execute", rowtalk::dump({{"database", database}, {"sql", statement}})});
  }

  /// A database on a socket that nobody listens to.
  std::string down() const { return "crm=postgresql://al:hunter2@/crm?host=" + folder().string(); }
};

TEST_CASE("the context has a part for each database, even if one is down") {
  const TwoDatabases rig({says("Hi")});
  const Finished finished = rig.both({"ask", "--verbose", "--db", rig.down(), "Hello"});
  const std::string first = rig.requests().at(0).last();
  CHECK(first == Mentions{"# Database crm\nNot available: "});
  CHECK(first == Mentions{"# Database home\nSQLite"});
  CHECK(first.substr(first.find("# Database zoo\nSQLite")) == Mentions{"cages(label"});
  CHECK(finished.err + rig.requests().at(0).body != Mentions{"hunter2"});
}

TEST_CASE("the databases share one budget, and a large one keeps what matters") {
  const TwoDatabases rig({says("Hi")});
  std::string tables = "BEGIN;";
  for (int i = 0; i < 300; ++i) tables += fmt::format("CREATE TABLE filler{}(a, b, c, d);", i);
  rig.run(tables + "COMMIT");
  rig.zoo().run(tables + "CREATE TABLE zebras(stripes INTEGER); COMMIT");
  rig.write("r.toml", "[databases.zoo]\nrules = ['Count foals as half.']");
  rig.both({"--config", "r.toml", "--max-bytes", "2000", "ask", "pets and zebras"});
  const std::string first = rig.requests().at(0).last();
  CHECK(first.find("</database>") <= 2000 + sizeof("<database>\n"));
  for (const char* part : {"note TEXT", "stripes", "Count foals"}) CHECK(first == Mentions{part});
}

TEST_CASE("a commit names its database, and its undo command works as printed") {
  const TwoDatabases rig;
  rig.change("home", "DELETE FROM pets WHERE id = 1");
  const std::string report = rig.change("zoo", "DELETE FROM cages").err;
  CHECK(report ==
        "Committed change 1 of zoo: deleted 2 rows in cages. To undo it: rowtalk undo 1 --database "
        "zoo --db 'home=test.db' --db 'zoo=zoo.db'\n");
  CHECK(rig.both({"undo", "1", "--database", "zoo"}).out == "Undid change 1 of zoo.\n");
  CHECK(rig.cages() == "A;B");
  CHECK(rig.pets() == "Tom;Nemo");
}

TEST_CASE("undo never guesses which database is meant") {
  const TwoDatabases rig;
  rig.change("zoo", "DELETE FROM cages");
  CHECK(rig.both({"undo", "1"}).err == Mentions{"Pick one with --database: home, zoo."});
  CHECK(rig.both({"undo", "--db", rig.down()}).err == Mentions{"Cannot tell what to undo in crm"});
  CHECK(rig.both({"undo", "--database", "zo"}).err == Mentions{"The names are: home, zoo."});
  CHECK(rig.rowtalk({"undo", "--yes", "--db", "zoo.db", "--database", "home"}).status == 2);
  rig.change("home", "DELETE FROM pets");
  CHECK(rig.both({"undo"}).err == Mentions{"home (change 1), zoo (change 1)"});
  CHECK((rig.pets() + rig.cages()).empty());
  CHECK(rig.both({"undo", "--database", "HOME"}).status == 0);
  CHECK(rig.both({"undo"}).out == "Undid change 1 of zoo.\n");
}

TEST_CASE("changes shows every database that can be read, or the one that is picked") {
  const TwoDatabases rig;
  rig.change("zoo", "DELETE FROM cages");
  const Finished all = rig.both({"changes", "--db", rig.down()});
  CHECK(all.out == Mentions{"# Database home\nNo changes yet.\n\n# Database zoo\nChange 1"});
  CHECK(all.status == 1);
  CHECK(rig.both({"changes", "--database", "home"}).out == "No changes yet.\n");
}

TEST_CASE("to-sql writes for, and checks against, one database") {
  const TwoDatabases rig({says("SELECT label FROM cages;"), says("SELECT label FROM cages;")});
  CHECK(rig.both({"to-sql", "--database", "zoo", "Labels"}).status == 0);
  CHECK(rig.requests().at(0).last() != Mentions{"pets"});
  const Finished first = rig.both({"to-sql", "--attempts", "1", "Labels"});
  CHECK(first.err == Mentions{"This is for home"});
  CHECK(first.status == 1);
}

TEST_CASE("a URL's password is in no undo command or complaint") {
  const TwoDatabases rig;
  const std::string url = rig.down().substr(4);
  const Finished changed = rig.both(
      {"--db", rig.down(), "call", "execute", R"({"database":"zoo","sql":"DELETE FROM cages"})"});
  CHECK(changed.err == Mentions{"crm=postgresql://al@/crm?host="});
  for (const Words& words : std::vector<Words>{{url},
                                               {"tools", url},
                                               {"tools", rig.down()},
                                               {"undo", url},
                                               {"call", url},
                                               {"host-config", url},
                                               {"changes", "--database", url},
                                               {"tools", "--dbs=" + url}}) {
    const Finished finished = rig.rowtalk(words);
    CHECK(finished.out + finished.err != Mentions{"hunter2"});
  }
}

}  // namespace
}  // namespace rowtalk::test
