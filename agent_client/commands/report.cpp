#include "report.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk::commands {

using terminal::Style;

void report_problem(terminal::Terminal& terminal, std::string_view message) {
  terminal.tell("rowtalk: " + printable(message), Style::red);
}

std::string title_of(const servers::Change& change) {
  return fmt::format("change {}{}{}", change.number, change.database.empty() ? "" : " of ",
                     change.database);
}

void report_commit(Session& session, const servers::Change& change) {
  std::string text = fmt::format("Committed {}{}{}.", title_of(change),
                                 change.effect.empty() ? "" : ": ", change.effect);
  std::string advice;
  if (!change.undoable) {
    advice = "It cannot be undone.";
  } else if (session.in_chat()) {
    advice = trim(fmt::format("To undo it: /undo {} {}", change.number, change.database));
  } else if (const std::string command = session.undo_command(change); !command.empty()) {
    advice = "To undo it: " + command;
  }
  terminal::Terminal& terminal = session.terminal();
  // The command may be copied, so it is not broken.
  if (terminal.animated() && text.size() + advice.size() >= terminal.note_width()) {
    terminal.tell(printable(std::exchange(text, "")), Style::green);
  }
  if (const std::string rest = text + ' ' + advice; rest != " ")
    terminal.note(printable(trim(rest)), Style::green);
}

Status conclude(Session& session, const servers::Outcome& outcome) {
  if (outcome.declined()) {
    report_problem(session.terminal(), outcome.foreign ? "Not approved, so nothing was sent."
                                                       : "Not approved, so nothing was changed.");
    return Status::not_approved;
  }
  if (outcome.result.error || outcome.unanswered) {
    report_problem(session.terminal(), outcome.result.text);
  }
  if (outcome.committed) report_commit(session, *outcome.committed);
  return outcome.result.error ? Status::failed : Status::done;
}

std::string as_json(std::string_view result) {
  if (!parse_json_if_valid(result)) return dump(result);
  std::string line(trim(without_bom(result)));
  // JSON has line ends only between its tokens.
  std::ranges::replace_if(line, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
  return line;
}

std::string in_local_time(std::time_t moment) {
  std::tm parts{};
  std::string text(64, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%F %T %Z", ::localtime_r(&moment, &parts)));
  return text;
}

std::string in_brief(std::string_view text, size_t max_bytes) {
  std::string line;
  for (const char byte : trim(text)) {
    if (std::isspace(static_cast<unsigned char>(byte)) == 0) {
      line += byte;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return printable(abbreviate(line, max_bytes));
}

}  // namespace rowtalk::commands
