#include "trace.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "chart_tool.hpp"
#include "report.hpp"
#include "steps.hpp"

namespace rowtalk::commands {
namespace {

using terminal::kUnlimited;
using terminal::Line;
using terminal::Lines;
using terminal::Style;

constexpr size_t kIndent = 2;

/// More than this of one step would push the question off the screen.
constexpr size_t kMaxLines = 30;

std::string without_returns(std::string_view text) {
  std::string kept(text);
  std::erase(kept, '\r');
  return kept;
}

std::string with_commas(int64_t number) {
  std::string text = std::to_string(number);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(static_cast<size_t>(at), ",");
  return text;
}

/// As many of the first rows as fit in kMaxLines, and at least one.
std::optional<ShownRows> first_rows(const servers::Outcome& outcome, size_t width) {
  for (size_t max_rows = Trace::kMaxRows;; max_rows /= 2) {
    auto rows = rows_of(outcome, width, max_rows);
    if (!rows || rows->lines.size() <= kMaxLines || max_rows == 1) return rows;
  }
}

Lines output_of_code(std::string_view text, size_t width) {
  Lines lines;
  hang(lines, terminal::lines_of(text.substr(0, text.find_last_not_of("\r\n") + 1)), Line(),
       width == kUnlimited ? width : width - std::min(width, kIndent));
  if (lines.size() <= kMaxLines) return lines;
  // The end is kept too, since an error is named there.
  const size_t left_out = lines.size() - kMaxLines + 1;
  const auto middle = lines.begin() + kMaxLines / 2;
  *lines.erase(middle, middle + static_cast<ptrdiff_t>(left_out - 1)) =
      Line(fmt::format("… {} more lines", left_out), Style::dim);
  return lines;
}

/// Whether the turn had steps, and each of them returned rows.
bool is_plain_read(const agent::Turn& turn) {
  return !turn.steps.empty() && std::ranges::all_of(turn.steps, [](const agent::Step& step) {
    return rows_of(step.outcome, kUnlimited, 0).has_value();
  });
}

}  // namespace

Trace::Trace(Session& session)
    : session_(session), terminal_(session.terminal()), asking_before_(terminal_.time_asking()) {
  terminal_.set_activity("Thinking");
}

Trace::~Trace() { terminal_.set_activity(""); }

bool Trace::on_screen(Session& session) {
  const terminal::Terminal& terminal = session.terminal();
  return terminal.live() && terminal.note_width() != kUnlimited && !session.line().json;
}

bool Trace::streams() const { return terminal_.live() && !session_.line().json; }

void Trace::set_apart() {
  if (on_screen(session_)) terminal_.note("");
}

void Trace::on_text(std::string_view piece) {
  if (said_.empty()) piece.remove_prefix(std::min(piece.find_first_not_of(" \r\n"), piece.size()));
  if (said_.empty() && !piece.empty()) set_apart();
  said_ += piece;
  if (!streams()) return;
  if (!terminal_.animated()) return terminal_.stream(without_returns(piece));
  const Lines done = markdown_.add(without_returns(piece), terminal_.width());
  terminal_.draft(done, markdown_.draft());
}

void Trace::end_text() {
  if (streams() && terminal_.animated()) terminal_.draft(markdown_.finish(terminal_.width()), {});
  said_.clear();
}

void Trace::on_call(const model::ToolCall& call) {
  if (!said_.empty() && !streams()) terminal_.note(without_returns(trim(said_)));
  end_text();
  if (running_.empty()) set_apart();
  running_.push_back(call.name);
  const Lines lines = lines_of_call(call, terminal_.note_width());
  if (session_.line().server.verbose) {
    terminal_.note(fmt::format("• {} {}", call.name, printable(call.arguments)), Style::dim);
  } else if (terminal_.note_width() == kUnlimited && lines.size() == 1) {
    terminal_.begin_note(lines[0].text(), Style::plain);  // In a log, a step is a line.
  } else {
    terminal_.note(lines);
  }
  terminal_.set_activity("Running " + call.name);
}

void Trace::on_outcome(const servers::Outcome& outcome) {
  const bool of_code = running_.back() == agent::kPythonTool;
  const bool drew = running_.back() == kDrawChart && !outcome.result.error;
  running_.pop_back();
  if (session_.line().server.verbose) {
    const bool troubled = outcome.result.error || outcome.unanswered;
    terminal_.end_note("→ " + outcome.result.text, troubled ? Style::yellow : Style::dim);
  } else if (!drew) {
    show_outcome(outcome, of_code);
  }
  if (outcome.committed) report_commit(session_, *outcome.committed);
  terminal_.set_activity(running_.empty() ? "Thinking" : "Running " + running_.back());
}

void Trace::show_outcome(const servers::Outcome& outcome, bool of_code) {
  const size_t width = terminal_.note_width();
  std::string summary = summary_of(outcome);
  Lines body;
  if (of_code) {
    if (!trim(outcome.code_output).empty()) body = output_of_code(outcome.code_output, width);
    // If it failed with no output it did not run, and the summary says why.
    if (!body.empty() || !outcome.result.error) summary = outcome.result.error ? "failed" : "done";
  } else if (auto rows = first_rows(outcome, width == kUnlimited ? width : width - 1)) {
    if (rows->fetched > 0) body = std::move(rows->lines);
    const bool was_read = summary == "done" && !outcome.committed;
    if (was_read) summary = rows->count();
    if (was_read && !rows->whole() && session_.in_chat()) summary += "; /rows shows all";
  }
  // A table has a margin of its own.
  for (Line& line : body) line = Line().add_spaces(of_code ? kIndent : 1).add(line);
  const Style style = outcome.result.error || outcome.unanswered ? Style::yellow : Style::dim;
  if (width == kUnlimited) {
    terminal_.end_note("→ " + summary, style);
  } else {
    if (!body.empty() && !of_code) body.emplace(body.begin());
    if (!outcome.committed || outcome.unanswered) {
      hang(body, {Line(summary, style)}, Line("  → ", style), width);
    }
  }
  terminal_.note(body);
}

void Trace::finish(const agent::Turn& turn) {
  terminal_.set_activity("");
  end_text();
  if (!streams() && !session_.line().json && !turn.answer.empty()) {
    terminal_.print(without_returns(turn.answer));
  }
  terminal_.end_line();
  if (!turn.problem.empty()) report_problem(terminal_, turn.problem);
  // An answer in any language may claim a change, so every answer without one is followed by this.
  if (!turn.answer.empty() && turn.has_committed() == false) {
    terminal_.note("Nothing was changed in the database.",
                   is_plain_read(turn) ? Style::plain : Style::yellow);
  }
  if (on_screen(session_)) show_footer(turn);
}

void Trace::show_footer(const agent::Turn& turn) {
  const Seconds time =
      std::chrono::steady_clock::now() - start_ - (terminal_.time_asking() - asking_before_);
  std::string text = fmt::format("{:.1f} s", time.count());
  if (turn.usage.prompt_tokens > 0 || turn.usage.completion_tokens > 0) {
    text += fmt::format(" · {} tokens in, {} out", with_commas(turn.usage.prompt_tokens),
                        with_commas(turn.usage.completion_tokens));
  }
  terminal_.note(text, Style::dim);
}

}  // namespace rowtalk::commands
