#include "shell.hpp"

#include <utility>

#include "../export.hpp"
#include "../local_model.hpp"
#include "../report.hpp"
#include "../steps.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "terminal/sql_text.hpp"

namespace rowtalk::commands {
namespace {

using terminal::Style;

bool has_rows(const servers::Outcome& outcome) {
  return rows_of(outcome, terminal::kUnlimited, 0).has_value();
}

}  // namespace

Shell::Shell(Session& session)
    : session_(session),
      conversation_(lacks_model(session) ? nullptr : std::make_unique<Conversation>(session)),
      database_(session.toolbox().databases().front()) {}

const Schema& Shell::schema() {
  try {
    if (!schema_) schema_ = fetch_schema(session_, database_);
  } catch (const Error& error) {
    log::debug(error.what());
    schema_.emplace();
  }
  return *schema_;
}

void Shell::switch_model(const std::string& name) {
  const std::string before = session_.line().model.model;
  session_.choose_model(name);
  try {
    conversation_ = std::make_unique<Conversation>(session_);
  } catch (const Error&) {
    session_.choose_model(before);
    throw;
  }
}

Status Shell::ask(std::string request) {
  if (!conversation_) conversation_ = std::make_unique<Conversation>(session_);
  const agent::Turn turn = conversation_->take_turn(std::move(request));
  if (!turn.problem.empty()) last_read_.reset();
  bool code_drew = false;  // The steps of code, which have no id, come before the code's own.
  for (const agent::Step& step : turn.steps) {
    if (auto read = read_in(step.call)) {
      last_read_ = step.outcome.result.error ? std::nullopt : read;
      code_drew = step.call.id.empty();
    } else if (step.call.name == agent::kPythonTool ? !std::exchange(code_drew, false)
                                                    : has_rows(step.outcome)) {
      last_read_.reset();  // What the person last saw cannot be read again.
    }
  }
  return status_of(turn);
}

void Shell::note_change() {
  if (conversation_) conversation_->note_change();
}

Status Shell::run_sql(std::string_view sql) {
  servers::Toolbox& toolbox = session_.toolbox();
  session_.terminal().set_activity("Running");
  const std::vector<std::string_view> statements = terminal::split_sql(sql);
  // A role that cannot write gets the reason from `query`.
  if (toolbox.offers("execute")) {
    for (const std::string_view statement : statements) {
      const servers::Outcome checked =
          toolbox.call_on(database_, "check_sql", {{"sql", statement}}, session_.interrupt());
      if (checked.result.error && statements.size() == 1) {
        last_read_.reset();
        return conclude(session_, checked);
      }
      // One that fails alone, as BEGIN does, may be sound among the others.
      if (checked.result.error || member(parse_json(checked.result.text), "kind") != "read") {
        return run_and_show("execute", sql);
      }
    }
  }
  for (const std::string_view statement : statements) {
    if (const Status status = run_and_show("query", statement); status != Status::done)
      return status;
  }
  return Status::done;
}

Status Shell::run_and_show(const char* tool, std::string_view sql) {
  terminal::Terminal& terminal = session_.terminal();
  servers::Toolbox& toolbox = session_.toolbox();
  const model::ToolCall call{.name = tool,
                             .arguments = servers::for_database({{"sql", sql}}, database_)};
  const std::optional<Read> read = read_in(call);
  if (read) last_read_.reset();
  if (read && !terminal.live()) {  // A pipe gets every row, as from `rowtalk query`.
    export_rows(session_, {*read});
    last_read_ = read;
    return Status::done;
  }
  const auto start = std::chrono::steady_clock::now();
  const servers::Outcome outcome =
      toolbox.call(toolbox.tool(tool), call.arguments, session_.interrupt());
  const Seconds time = std::chrono::steady_clock::now() - start;
  const auto rows = rows_of(outcome, terminal.width(), terminal::kUnlimited);
  if (rows || (outcome.result.error && !outcome.declined())) last_read_.reset();
  if (rows) terminal.print(rows->lines);
  if (rows && read) {
    last_read_ = read;
    terminal.tell(fmt::format("{} · {:.1f} ms{}", rows->count(), time.count() * 1000,
                              rows->whole() ? "" : " · /rows shows all"),
                  Style::dim);
  } else if (!outcome.result.error && !outcome.committed) {
    terminal.note("Nothing was changed.");
  }
  if (const Json result = parse_json_if_valid(outcome.result.text).value_or(nullptr);
      result.contains("hint")) {
    terminal.tell(text_member(result, "hint"), Style::yellow);
  }
  if (outcome.committed) note_change();
  return conclude(session_, outcome);
}

Read& Shell::last_read() {
  if (!last_read_)
    fail(ErrorKind::invalid,
         "There is no result yet, or the last query left none. Ask a question or run a SELECT "
         "first.");
  return *last_read_;
}

}  // namespace rowtalk::commands
