#include "history.hpp"

#include <algorithm>
#include <ctime>

#include "base/json.hpp"
#include "base/text.hpp"
#include "report.hpp"

namespace rowtalk::commands {
namespace {

using terminal::Style;

constexpr size_t kBriefBytes = 200;

std::string local_time_of(const std::string& utc) {
  std::tm parts{};
  if (::strptime(utc.c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts) == nullptr) return utc;
  return in_local_time(::timegm(&parts));
}

std::string standing_of(const servers::Change& change) {
  std::string text;
  if (change.undoes != 0) text += fmt::format("  (undoes {})", change.undoes);
  if (change.undone) text += "  (undone)";
  if (!change.undoable) text += "  (cannot be undone)";
  if (change.number != 0 && !change.outcome.empty()) text += "  (outcome " + change.outcome + ")";
  return text;
}

void show(Session& session, const servers::Change& change) {
  terminal::Terminal& terminal = session.terminal();
  const std::string label =
      change.number == 0 ? "Attempt, " + change.outcome : fmt::format("Change {}", change.number);
  const std::string via = change.host.empty() ? "" : " via " + change.host;
  terminal.print(printable(fmt::format("{}  {}  {}{}{}", label, local_time_of(change.time),
                                       change.role, via, standing_of(change))),
                 Style::bold);
  const auto detail = [&](const std::string& text, Style style) {
    if (text.empty()) return;
    const bool whole = session.line().server.verbose;
    terminal::Lines lines;
    hang(lines, {terminal::Line(whole ? text : in_brief(text, kBriefBytes), style)},
         terminal::Line("    "), terminal.width());
    terminal.print(lines);
  };
  const bool only_tried = change.number == 0 && !change.effect.empty();
  detail((only_tried ? "would have " : "") + change.effect, Style::plain);
  detail(change.reason, Style::plain);
  detail(change.sql, Style::dim);
}

bool is_typed(const Session& session) { return session.line().command == Command::chat; }

void show_history(Session& session, const std::string& database, int64_t limit) {
  terminal::Terminal& terminal = session.terminal();
  const servers::History history =
      servers::read_history(session.toolbox().history(database, session.interrupt()), limit);
  if (history.changes.empty()) terminal.print("No changes yet.");
  for (const servers::Change& change : history.changes) show(session, change);
  if (history.truncated) {
    terminal.print(is_typed(session) ? "There are older changes. /changes N shows the newest N."
                                     : "There are older changes. Raise --limit to see them.");
  }
  if (!history.attempts.empty()) terminal.print("\nNot committed:");
  for (const servers::Change& attempt : history.attempts) show(session, attempt);
}

/// Each database numbers its own changes, and clocks cannot order two databases' changes for sure.
/// So a database is taken unasked only if no other can be meant.
servers::Change change_to_undo(Session& session, const std::vector<std::string>& databases,
                               int64_t wanted) {
  const char* picker = is_typed(session) ? "/undo [N] DATABASE" : "--database";
  if (wanted != 0) {
    if (databases.size() == 1) return {.number = wanted, .database = databases.front()};
    fail(ErrorKind::invalid, "Each database has its own change {}. Pick one with {}: {}.", wanted,
         picker, join(databases, ", "));
  }
  std::vector<servers::Change> candidates;
  std::vector<std::string> described;
  for (const std::string& database : databases) {
    try {
      const auto number =
          servers::newest_to_undo(session.toolbox().history(database, session.interrupt()));
      if (!number) continue;
      candidates.push_back({.number = *number, .database = database});
      described.push_back(fmt::format("{} (change {})", database, *number));
    } catch (const Error& error) {
      if (databases.size() == 1) throw;
      fail(ErrorKind::failed, "Cannot tell what to undo in {}, so pick a database with {}. {}",
           database, picker, error.what());
    }
  }
  if (candidates.empty()) {
    fail(ErrorKind::failed, "There is nothing to undo. See {}changes.",
         is_typed(session) ? "/" : "rowtalk ");
  }
  if (candidates.size() == 1) return candidates.front();
  fail(ErrorKind::invalid, "Several databases have a change to undo. Pick one with {}: {}.", picker,
       join(described, ", "));
}

}  // namespace

Status list_changes(Session& session) {
  return list_changes(session, session.chosen_databases(), session.line().limit);
}

Status undo(Session& session) {
  return undo(session, session.chosen_databases(), session.line().change);
}

Status list_changes(Session& session, const std::vector<std::string>& databases, int64_t limit) {
  Status status = Status::done;
  for (const std::string& database : databases) {
    if (databases.size() > 1) {
      session.terminal().print(
          fmt::format("{}# Database {}", database == databases.front() ? "" : "\n", database),
          Style::bold);
    }
    try {
      show_history(session, database, limit);
    } catch (const Error& error) {
      if (databases.size() == 1 || session.interrupt().requested()) throw;
      report_problem(session.terminal(), error.what());
      status = Status::failed;
    }
  }
  return status;
}

Status undo(Session& session, const std::vector<std::string>& databases, int64_t change) {
  servers::Toolbox& toolbox = session.toolbox();
  if (!toolbox.offers("undo_change")) {
    const bool is_remote = !session.line().remote.empty();
    fail(ErrorKind::denied,
         "Rowtalk cannot undo changes here. That takes a database that it can write to, and a role "
         "that may write, which {} selects.",
         is_remote ? "your token" : "--role");
  }
  const servers::Change target = change_to_undo(session, databases, change);
  const servers::Outcome outcome = toolbox.call_on(
      target.database, "undo_change", {{"change", target.number}}, session.interrupt());
  if (!outcome.result.error) session.terminal().print(fmt::format("Undid {}.", title_of(target)));
  return conclude(session, outcome);
}

}  // namespace rowtalk::commands
