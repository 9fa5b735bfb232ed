#include "saved_conversation.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "report.hpp"
#include "settings/database_settings.hpp"
#include "terminal/markdown.hpp"

namespace rowtalk::commands {
namespace {

using conversations::Archive;
using terminal::Style;
using Role = model::Message::Role;

/// The options that reach the session's data from any folder. The role is among them, since a
/// conversation holds what its role could read.
std::string subject_of(const Session& session) {
  const CommandLine& line = session.line();
  if (!line.remote.empty()) return "--server " + shell_quote(line.remote);
  std::vector<std::string> words = settings::naming_options(line.server, session.variables());
  if (line.server.role != CommandLine().server.role) {
    words.insert(words.end(), {"--role", line.server.role});
  }
  std::ranges::transform(words, words.begin(), shell_quote);
  return join(words, " ");
}

}  // namespace

SavedConversation::SavedConversation(Session& session) : session_(session) {
  const CommandLine& line = session.line();
  const bool resumes =
      session.take_first_conversation() && (line.continues || !line.resume.empty());
  const bool saves = !line.no_save && line.server.scratch.empty();
  if (!resumes && !saves) return;
  const Archive archive(line.server.state_folder());
  const std::string subject = subject_of(session);
  if (!resumes) {
    recording_ = archive.start(subject);
    return;
  }
  const std::optional<std::string> id = line.continues ? archive.newest(subject) : line.resume;
  if (!id) {
    fail(ErrorKind::invalid,
         "There is no conversation to continue with this database and role. See rowtalk "
         "conversations.");
  }
  Archive::Resumed resumed = archive.resume(*id, subject);
  resumed_id_ = resumed.recording.id();
  earlier_ = std::move(resumed.messages);
  if (saves) recording_ = std::move(resumed.recording);
}

void SavedConversation::recap() const {
  const auto last =
      std::ranges::find(earlier_.rbegin(), earlier_.rend(), Role::user, &model::Message::role);
  if (last == earlier_.rend()) return;
  terminal::Terminal& terminal = session_.terminal();
  terminal.tell(
      fmt::format(
          "Continuing conversation {}, after {}. The last:", resumed_id_,
          count_of(std::ranges::count(earlier_, Role::user, &model::Message::role), "request")),
      Style::dim);
  constexpr size_t kMostBytes = 400;
  terminal.tell("> " + in_brief(last->text.substr(0, last->text.find("\n\n")), kMostBytes),
                Style::bold);
  const model::Message& end = earlier_.back();
  const bool answered = end.role == Role::assistant && end.calls.empty();
  constexpr size_t kMostLines = 8;
  terminal::Lines lines = terminal::render_markdown(
      answered ? end.text : "(It was cut short. /changes shows what was committed.)",
      terminal.note_width());
  if (lines.size() > kMostLines) {
    lines.resize(kMostLines);
    lines.back() = terminal::Line("…", Style::dim);
  }
  terminal.note(lines);
}

void SavedConversation::add(const model::Message& message) {
  try {
    if (recording_) recording_->append(message);
  } catch (const Error& error) {
    recording_.reset();
    report_problem(session_.terminal(),
                   fmt::format("{} The rest of it will not be saved.", error.what()));
  }
}

Status manage_conversations(Session& session) {
  terminal::Terminal& terminal = session.terminal();
  const Archive archive(session.line().server.state_folder());
  std::vector<std::string> doomed = session.line().to_delete;
  if (doomed.empty()) {
    const std::vector<conversations::Summary> all = archive.list();
    if (all.empty()) terminal.note("No conversation has been saved.");
    for (const auto& [id, last_used, databases, first_request] : all) {
      const auto moment = std::chrono::file_clock::to_sys(last_used);
      terminal.print(printable(fmt::format(
                         "{}  {}  {}", id,
                         in_local_time(std::chrono::system_clock::to_time_t(moment)), databases)),
                     Style::bold);
      terminal.print("    " + in_brief(first_request.substr(0, first_request.find("\n\n")), 200));
    }
    return Status::done;
  }
  if (doomed == std::vector<std::string>{"all"}) {
    doomed.clear();
    for (const conversations::Summary& summary : archive.list()) doomed.push_back(summary.id);
  }
  int64_t deleted = 0;
  for (const std::string& id : doomed) {
    try {
      archive.remove(id);
      ++deleted;
    } catch (const Error& error) {
      report_problem(terminal, error.what());
    }
  }
  if (deleted == 0 && !doomed.empty()) return Status::failed;
  terminal.print(fmt::format("Deleted {}.", count_of(deleted, "conversation")));
  return deleted == std::ssize(doomed) ? Status::done : Status::failed;
}

}  // namespace rowtalk::commands
