#include "agent/sql_writer.hpp"

#include "agent/dialogue.hpp"
#include "agent/sql_in_text.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "grounding.hpp"
#include "prompt.hpp"

namespace rowtalk::agent {
namespace {

using Role = model::Message::Role;

constexpr size_t kMaxReasonBytes = 600;

mcp::ToolResult flaw(std::string text) { return {std::move(text), ErrorKind::invalid}; }

[[noreturn]] void fail_with_refusal(std::string_view reason) {
  fail(ErrorKind::failed, "The model wrote no SQL: {}", abbreviate(trim(reason), kMaxReasonBytes));
}

/// The formatted SQL of a reply, or what the model must correct. Throws if it declined to write.
mcp::ToolResult check(const model::Reply& reply, servers::Toolbox& toolbox,
                      const std::string& database, const Cancellation& cancellation) {
  const std::string_view text = trim(reply.text);
  if (text.starts_with(kRefusalMark)) fail_with_refusal(text.substr(kRefusalMark.size()));
  if (reply.cut_off) return flaw("The reply was cut off at the model's token limit.");
  if (text.empty()) return flaw("The reply was empty.");
  std::vector<std::string_view> pieces = sql_in_text(text);
  if (pieces.size() > 1) return flaw("The reply had several blocks of SQL, not one.");
  if (!pieces.empty() && disowns_sql({text.begin(), pieces.front().begin()}))
    fail_with_refusal(text);
  if (pieces.empty()) {
    const bool is_misspelt_sql = text.ends_with(';') || text.find(" FROM ") != text.npos;
    if (!is_misspelt_sql) fail_with_refusal(text);
    pieces = {text};
  }
  if (!reply.known_whole && pieces.front().end() == text.end() && !text.ends_with(';')) {
    return flaw("The reply stopped in what may be the middle of the SQL. Close its block.");
  }
  const servers::Outcome outcome =
      toolbox.call_on(database, "check_sql", {{"sql", pieces.front()}}, cancellation);
  if (outcome.unanswered) throw Error(ErrorKind::failed, outcome.result.text);
  if (outcome.result.error) return outcome.result;
  // The server leaves out SQL that has passed but is too long for a result.
  return {parse_json(outcome.result.text).value("sql", std::string(pieces.front()))};
}

}  // namespace

WrittenSql write_sql(model::Model& model, servers::Toolbox& toolbox, const std::string& database,
                     const std::string& question, int max_attempts,
                     const Cancellation& cancellation) {
  WrittenSql written;
  try {
    Dialogue dialogue(model, sql_prompt());
    dialogue.begin_turn(question, fetch_context(toolbox, {database}, question, cancellation));
    while (written.attempts < max_attempts) {
      ++written.attempts;
      const model::Reply reply = dialogue.reply([](std::string_view) {}, cancellation);
      log::debug("The model wrote:\n" + reply.text);
      auto [text, error] = check(reply, toolbox, database, cancellation);
      if (!error) {
        written.sql = std::move(text);
        return written;
      }
      dialogue.add({.role = Role::assistant, .text = reply.text});
      dialogue.add({.role = Role::user, .text = text + "\n\nReply with the corrected SQL."});
      written.errors.push_back(std::move(text));
    }
    written.problem = fmt::format("No valid SQL after {}. {}", count_of(max_attempts, "attempt"),
                                  written.errors.back());
  } catch (const Error& error) {
    written.problem = error.what();
  }
  return written;
}

}  // namespace rowtalk::agent
