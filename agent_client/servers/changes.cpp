#include "servers/changes.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk::servers {
namespace {

constexpr int64_t kPageSize = 50;

int64_t number_in(const Json& json, std::string_view key) {
  return integer_member(json, key).value_or(0);
}

std::string effect_of(const Json& json) {
  std::vector<std::string> parts;
  for (const Json& step : member(json, "schema")) {
    if (step.is_string()) parts.push_back(step.get<std::string>());
  }
  for (const auto& [table, counts] : member(json, "changed").items()) {
    for (const char* verb : {"inserted", "updated", "deleted"}) {
      if (const int64_t rows = number_in(counts, verb)) {
        parts.push_back(std::string(verb) + " " + count_of(rows, "row") + " in " + table);
      }
    }
  }
  return join(parts, ", ");
}

}  // namespace

std::string for_database(Json arguments, const std::string& database) {
  if (!database.empty()) arguments["database"] = database;
  return dump(arguments);
}

Change decode_change(const Json& json) {
  return {.number = number_in(json, "change"),
          .effect = effect_of(json),
          .undoable = member(json, "undoable") != false,
          .time = text_member(json, "time"),
          .role = text_member(json, "role"),
          .host = text_member(json, "host"),
          .tool = text_member(json, "tool"),
          .sql = text_member(json, "sql"),
          .undone = member(json, "undone") == true,
          .undoes = number_in(json, "undoes"),
          .outcome = text_member(json, "outcome"),
          .reason = text_member(json, "reason")};
}

History read_history(const ListChanges& list, int64_t limit, int64_t before) {
  History history;
  while (true) {
    Json arguments = {{"limit", limit - std::ssize(history.changes)}};
    if (before != 0) arguments["before"] = before;
    const Json page = parse_json(list(dump(arguments)));
    if (history.changes.empty()) {
      for (const Json& each : member(page, "attempts"))
        history.attempts.push_back(decode_change(each));
    }
    const Json& changes = member(page, "changes");
    for (const Json& each : changes) history.changes.push_back(decode_change(each));
    history.truncated = !changes.empty() && member(page, "truncated") == true;
    if (!history.truncated || std::ssize(history.changes) >= limit) return history;
    before = history.changes.back().number;
  }
}

std::optional<int64_t> newest_to_undo(const ListChanges& list) {
  for (int64_t before = 0;;) {
    const History page = read_history(list, kPageSize, before);
    for (const Change& change : page.changes) {
      if (!change.undone && change.undoes == 0) return change.number;
    }
    if (!page.truncated) return std::nullopt;
    before = page.changes.back().number;
  }
}

}  // namespace rowtalk::servers
