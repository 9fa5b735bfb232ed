#include "chat.hpp"

#include <algorithm>
#include <cctype>

#include "../report.hpp"
#include "base/text.hpp"
#include "completion.hpp"
#include "greeting.hpp"
#include "slash.hpp"
#include "slash_syntax.hpp"
#include "terminal/sql_text.hpp"

namespace rowtalk::commands {
namespace {

using terminal::SqlEnd;

/// Whether `text` is SQL even without a semicolon. Where a model could be meant, as in "select the
/// best customers", it must begin in capitals too, or be what no one would say.
bool is_surely_sql(Shell& shell, std::string_view text) {
  const bool in_capitals =
      text.size() > 1 && std::isupper(static_cast<unsigned char>(text[1])) != 0;
  return terminal::reads_as_sql(text) &&
         (in_capitals || shell.conversation() == nullptr || terminal::is_plainly_sql(text));
}

/// Never in piped input, where the first line of a statement could be taken for all of it.
bool is_bare_sql(Shell& shell, std::string_view text) {
  if (!shell.session().terminal().interactive() || is_slash_command(text)) return false;
  return is_surely_sql(shell, text) || (text.ends_with(';') && (shell.conversation() == nullptr ||
                                                                terminal::starts_like_sql(text)));
}

bool is_select(std::string_view statement) {
  return equal_ignoring_ascii_case(statement.substr(0, 6), "select");
}

bool is_unfinished(Shell& shell, std::string_view typed) {
  const std::string text = with_usual_command(trim(typed));
  const bool on_empty_line = typed.ends_with('\n');
  if (const auto sql = sql_after_slash(text))
    return !on_empty_line && terminal::end_of_sql(*sql) == SqlEnd::open;
  if (!is_bare_sql(shell, text) || terminal::end_of_sql(text) == SqlEnd::semicolon) return false;
  // An empty line may stand between a DELETE and its WHERE.
  return !on_empty_line || !std::ranges::all_of(terminal::split_sql(text), is_select);
}

terminal::Completions complete(Shell& shell, std::string_view text) {
  const bool after_sql =
      sql_after_slash(text) && text.find_first_of(" \n") != std::string_view::npos;
  if (is_slash_command(text) && !after_sql) return complete_slash_command(shell, text);
  return complete_name(text, shell.schema(), after_sql || terminal::reads_as_sql(text));
}

Status obey(Shell& shell, const std::string& text) {
  if (is_slash_command(text)) return run_slash_command(shell, text);
  if (is_bare_sql(shell, text)) return shell.run_sql(text);
  if (is_surely_sql(shell, text) && shell.conversation() == nullptr)
    fail(ErrorKind::invalid, "In piped input, put each statement on one line after /sql.");
  return shell.ask(text);
}

}  // namespace

Status chat(Session& session) {
  terminal::Terminal& terminal = session.terminal();
  Shell shell(session);
  if (terminal.interactive()) {
    const Conversation* conversation = shell.conversation();
    greet(session, shell.database(),
          conversation != nullptr ? conversation->model_description() : "");
    if (conversation != nullptr) conversation->recap();
    terminal.start_editing(
        {.complete = [&](std::string_view text) { return complete(shell, text); },
         .is_unfinished = [&](std::string_view text) { return is_unfinished(shell, text); },
         .why_unfinished = "SQL goes on until its semicolon. Ctrl-C drops it."},
        session.line().server.state_folder() / "prompt-history");
  }
  Status worst = Status::done;
  while (true) {
    std::optional<std::string> text;
    try {
      if (terminal.interactive() && shell.conversation() != nullptr)
        shell.conversation()->prefill();
      text = terminal.read_request(shell.database() + '>', session.interrupt());
      if (text) text = with_usual_command(*text);
      if (!text || asks_to_leave(*text)) break;
      if (!text->empty()) worst = std::max(worst, obey(shell, *text));
    } catch (const Error& error) {
      // At the prompt, Ctrl-C only drops the line.
      const bool dropped = !text && session.interrupt().requested();
      if (!text && error.kind() != ErrorKind::invalid && !(dropped && terminal.interactive()))
        throw;
      // Without a model, piped requests would all fail alike.
      if (text && !terminal.interactive() && !is_slash_command(*text)) throw;
      if (!dropped) report_problem(terminal, error.what());
      worst = std::max(worst, Status::failed);
    }
    terminal.set_activity("");
    session.interrupt().reset();
    shell.forget_schema();
  }
  return terminal.interactive() ? Status::done : worst;
}

}  // namespace rowtalk::commands
