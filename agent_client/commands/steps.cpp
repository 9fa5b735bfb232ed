#include "steps.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "report.hpp"
#include "rows/decoder.hpp"
#include "servers/other_servers.hpp"
#include "terminal/markdown.hpp"
#include "terminal/result_table.hpp"
#include "terminal/sql_text.hpp"

namespace rowtalk::commands {
namespace {

using terminal::kUnlimited;
using terminal::Line;
using terminal::Lines;
using terminal::Style;

constexpr size_t kBriefBytes = 300;
constexpr size_t kMostSqlWidth = 120;
constexpr size_t kMaxCellLines = 8;

std::string details_of(const Json& arguments) {
  return arguments.empty() ? "" : in_brief(dump(arguments), kBriefBytes);
}

/// Takes the text under `key` out of `arguments`.
std::string take(Json& arguments, const char* key) {
  std::string text = text_member(arguments, key);
  if (!text.empty()) arguments.erase(key);
  return text;
}

}  // namespace

Lines lines_of_call(const model::ToolCall& call, size_t width) {
  const Line bullet("• ", Style::dim);
  Json arguments = parse_json_noting_loss(call.arguments).value;
  Line head(call.name, Style::dim);
  const auto append = [&](const Line& part) {
    if (!part.empty()) head.add(" ").add(part);
  };
  std::string sql;
  std::string code;
  if (call.name.find(servers::kToolSeparator) == std::string::npos) {
    if (const std::string name = take(arguments, "database"); !name.empty())
      append(Line('[' + name + ']'));
    sql = take(arguments, "sql");
    code = take(arguments, "code");
    if (const Json& calls = member(arguments, "calls"); calls.is_array()) {
      append(Line(count_of(std::ssize(calls), "call")));
      arguments.erase("calls");
    }
    // What the outcome shows anyway.
    for (const char* key : {"dry_run", "kind", "title"}) arguments.erase(key);
  }
  const Line details(details_of(arguments), Style::dim);
  Lines below = code.empty() ? Lines() : terminal::render_code(code, "", width - bullet.width());
  Lines query = terminal::highlight_sql(
      sql, width == kUnlimited ? width : std::min(width - bullet.width(), kMostSqlWidth));
  if (width == kUnlimited || (query.size() == 1 && head.width() + query[0].width() + 3 <= width)) {
    for (const Line& line : query)
      append(line.slice(std::min(line.text().find_first_not_of(' '), line.text().size()),
                        line.text().size()));
  } else if (!sql.empty()) {
    for (const Line& line : query) hang(below, {line}, {}, Line("  "), width - bullet.width());
  }
  append(details);
  below.insert(below.begin(), head);
  Lines lines;
  hang(lines, below, bullet, width);
  return lines;
}

std::string summary_of(const servers::Outcome& outcome) {
  if (outcome.declined()) {
    return outcome.foreign ? "not approved; nothing was sent" : "not approved; nothing was changed";
  }
  if (outcome.unanswered) return outcome.result.text;  // Every word of it matters.
  if (outcome.result.error) return in_brief(outcome.result.text, kBriefBytes);
  if (outcome.committed || outcome.foreign) return "done";
  const Json result = parse_json_if_valid(outcome.result.text).value_or(nullptr);
  if (member(result, "dry_run") == true) return "dry run; nothing was changed";
  return result.contains("changed") ? "nothing was changed" : "done";
}

std::string ShownRows::count() const {
  const std::string all = count_of(static_cast<int64_t>(fetched), "row");
  if (shown < fetched)
    return fmt::format("the first {} of {}{}", shown, truncated ? "over " : "", all);
  if (truncated) return "the first " + all + ", and there are more";
  return cut ? all + ", with long values cut" : all;
}

std::optional<ShownRows> rows_of(const servers::Outcome& outcome, size_t width, size_t max_rows) {
  if (outcome.result.error || outcome.unanswered || outcome.foreign) return std::nullopt;
  Lines lines;
  const auto keep = [&](const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); };
  terminal::ResultTable table({width, kMaxCellLines}, keep, max_rows);
  const auto ending = rows::Decoder(table).finish(outcome.result.text);
  if (!ending) return std::nullopt;
  const auto fetched = static_cast<size_t>(ending->rows);
  return ShownRows{std::move(lines), std::min(fetched, max_rows), fetched, ending->truncated,
                   table.has_cut()};
}

}  // namespace rowtalk::commands
