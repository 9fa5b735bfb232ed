#include "undo_property.hpp"

#include <cstdlib>
#include <map>

#include "base/json.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

unsigned setting(const char* name, unsigned usual) {
  const char* text = std::getenv(name);
  return text == nullptr ? usual : static_cast<unsigned>(std::stoul(text));
}

/// The rows in each table that results count.
std::map<std::string, int64_t> sizes(const Subject& subject, const Json& changed) {
  std::map<std::string, int64_t> rows;
  for (const auto& [table, counts] : changed.items()) rows[table] = subject.size_of(table);
  return rows;
}

/// Previews and commits one write. Returns its number, or 0 if it changed nothing.
int64_t check_write(const Subject& subject, Server& server, const std::string& write,
                    const std::string& before) {
  const std::string previewed = server.call("execute", dump({{"sql", write}, {"dry_run", true}}));
  if (!previewed.starts_with('{')) {
    CHECK(previewed == Fails{"invalid"});
    // PostgreSQL goes on to quote the row, with its new id and time.
    CHECK(server.execute(write) == Mentions{previewed.substr(0, previewed.find(" Failing row"))});
    REQUIRE(subject.dump() == before);
    return 0;
  }
  const Json preview = parse_json(previewed);
  const bool rows_only = write.find("TABLE") == std::string::npos;
  auto expected = sizes(subject, rows_only ? preview["changed"] : Json::object());
  REQUIRE(subject.dump() == before);
  if (preview["undoable"] != true) {
    REQUIRE_MESSAGE(subject.excuses(preview["why_not_undoable"]), previewed);
    return 0;
  }

  const Json commit = server.json("execute", sql(write));
  CHECK(dump(commit["changed"]) == dump(preview["changed"]));
  CHECK(member(commit, "schema") == member(preview, "schema"));
  for (auto& [table, rows] : expected) {
    rows += commit["changed"][table].value("inserted", 0) -
            commit["changed"][table].value("deleted", 0);
  }
  if (rows_only) CHECK(sizes(subject, commit["changed"]) == expected);
  if (!commit.contains("change")) REQUIRE(subject.dump() == before);
  return commit.value("change", 0);
}

}  // namespace

unsigned check_undo_property(const Subject& subject, Server& server) {
  std::string story = subject.setup;
  INFO(story);

  std::vector<std::pair<int64_t, std::string>> states;  // Each change, and the dump before it.
  bool can_be_redone = true;
  for (int i = 0; i < 4; ++i) {
    std::string before = subject.dump();
    const std::string write = subject.next_write();
    story += '\n' + write;
    if (const int64_t change = check_write(subject, server, write, before)) {
      states.emplace_back(change, std::move(before));
    }
    can_be_redone = subject.can_be_redone() && can_be_redone;
  }
  const auto changes = static_cast<unsigned>(states.size());

  const std::string end = subject.dump();
  std::vector<int64_t> undos;
  for (; !states.empty(); states.pop_back()) {
    const Json undo = server.json("undo_change", dump({{"change", states.back().first}}));
    REQUIRE(subject.dump() == states.back().second);
    undos.push_back(undo["change"]);
    if (undo.contains("undoable")) {
      REQUIRE(subject.excuses(server.undo(undos.back())));
      can_be_redone = false;
    }
  }
  if (!can_be_redone) return changes;
  for (; !undos.empty(); undos.pop_back()) {
    server.json("undo_change", dump({{"change", undos.back()}}));
  }
  REQUIRE(subject.dump() == end);
  return changes;
}

void for_each_seed(unsigned usual, const std::function<unsigned(unsigned seed)>& check) {
  const unsigned first = setting("ROWTALK_SEED", 1);
  const unsigned cases = setting("ROWTALK_CASES", usual);
  unsigned changes = 0;
  for (unsigned seed = first; seed < first + cases; ++seed) {
    INFO("seed ", seed);
    changes += check(seed);
  }
  MESSAGE(cases, " databases, ", changes, " changes undone");
  CHECK(changes > cases);
}

}  // namespace rowtalk::test
