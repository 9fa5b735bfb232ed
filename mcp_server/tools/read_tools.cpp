#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "filters.hpp"
#include "json_values.hpp"
#include "mcp/extensions.hpp"
#include "no_match.hpp"
#include "row_writer.hpp"
#include "schema/date_comparisons.hpp"
#include "tool_spec.hpp"
#include "whole_result.hpp"

namespace rowtalk {
namespace {

using Type = Parameter::Type;

/// No rows, or the one row that a count or a sum makes of none.
bool found_nothing(std::string_view result, const std::string& sql) {
  if (result.ends_with(R"([],"row_count":0,"truncated":false})")) return true;
  if (!result.ends_with(R"([[0]],"row_count":1,"truncated":false})") &&
      !result.ends_with(R"([[null]],"row_count":1,"truncated":false})")) {
    return false;
  }
  return std::ranges::any_of(std::array{"count(", "sum(", "avg(", "min(", "max("},
                             [lower = ascii_lower(sql)](const char* call) {
                               return lower.find(call) != std::string::npos;
                             });
}

std::string get_date_hint(const Invocation& in, const Statement& statement, ProbeDepth depth) {
  return check_date_comparisons(in.context.engine, {&statement, 1}, depth, in.call.cancellation);
}

mcp::ToolResult read(const Invocation& in, const Statement& statement, RowWriter::Advice advice) {
  if (wants_whole_result(in.call)) return read_whole(in, statement);
  ToolContext& context = in.context;
  RowWriter rows(context.limits, std::move(advice), decimals_for(in.call));
  try {
    context.engine.read(statement, rows);
  } catch (const Error& error) {
    // PostgreSQL and DuckDB reject the comparison, but do not say which number to use.
    const std::string hint = error.kind() == ErrorKind::invalid
                                 ? get_date_hint(in, statement, ProbeDepth::first_rows)
                                 : "";
    if (hint.empty()) throw;
    fail(error.kind(), "{} {}", error.what(), hint);
  }
  std::optional<std::string> text = rows.finish();
  if (!text) {
    fail(ErrorKind::invalid, "Not even one row fits in {} bytes. Ask for fewer columns.",
         context.limits.bytes);
  }
  const bool is_empty = found_nothing(*text, statement.sql);
  const std::string date_hint =
      get_date_hint(in, statement, is_empty ? ProbeDepth::brief_scan : ProbeDepth::first_rows);
  if (!is_empty || !date_hint.empty())
    return {add_hint(std::move(*text), date_hint, context.limits.bytes)};
  return {with_hint(std::move(*text), context, statement, in.call.cancellation)};
}

/// "age desc" as SQL. A column may itself be called "age desc".
std::string order_term(std::string_view term, const Table& table) {
  if (has_name(table.column_names(), term)) return comparable(table.column(term));
  term = trim(term);
  const size_t space = term.rfind(' ');
  if (space != std::string_view::npos) {
    const std::string direction = ascii_lower(term.substr(space + 1));
    if (direction == "asc" || direction == "desc") {
      return comparable(table.column(trim(term.substr(0, space)))) + ' ' + direction;
    }
  }
  return comparable(table.column(term));
}

mcp::Outcome read_records(const Invocation& in) {
  const Arguments& arguments = in.arguments;
  const Table& table = usable_table(in, true);
  std::vector<std::string> columns = arguments.texts("columns");
  if (columns.empty() || (columns.size() == 1 && columns[0] == "*")) {
    columns = table.column_names();
  } else {
    for (std::string& column : columns) column = table.column(column).name;
  }

  SqlBuilder select;
  select.sql("SELECT ").sql(quote_names(columns)).sql(" FROM ").sql(table.sql_name());
  append_filters(select, arguments.json("filters"), table, in.context.engine);
  std::string_view joint = " ORDER BY ";
  for (const std::string& term : arguments.texts("order_by")) {
    select.sql(std::exchange(joint, ", ")).sql(order_term(term, table));
  }
  // A server's rows move when they are updated, so pages hold together only in the order of a key.
  if (!table.qualified_name.empty() && !table.row_key.empty() && !table.primary_key.empty()) {
    select.sql(joint).sql(quote_names(table.primary_key));
  }
  // One row past the cap shows that there are more, and lets a sort keep only its best rows.
  const int64_t most = wants_whole_result(in.call)
                           ? int64_t{1} << 53
                           : static_cast<int64_t>(in.context.limits.rows) + 1;
  const int64_t offset = arguments.count("offset").value_or(0);
  select.sql(fmt::format(" LIMIT {} OFFSET {}",
                         std::min(arguments.count("limit").value_or(most), most), offset));
  return read(in, select.statement(), [offset](size_t rows) {
    return fmt::format("More rows: repeat with offset {}.", offset + static_cast<int64_t>(rows));
  });
}

mcp::Outcome query(const Invocation& in) {
  return read(in, statement_of(in.arguments, in.context.engine), [](size_t /*rows*/) {
    return "More rows: narrow it, or page with LIMIT and OFFSET.";
  });
}

mcp::Outcome check_sql(const Invocation& in) {
  constexpr std::array kKinds = {"read", "write", "schema"};
  const std::string& sql = in.arguments.text("sql");
  const char* kind = kKinds.at(static_cast<size_t>(in.context.engine.check(sql)));
  // `to-sql` hands a write to a user who may run it without the server's guard.
  if (std::string_view(kind) != "read") {
    const std::string message = get_date_hint(in, {.sql = sql}, ProbeDepth::longer_scan);
    if (!message.empty()) throw Error(ErrorKind::invalid, message);
  }
  std::string text = R"({"sql":)";
  append_json_string(text, in.context.engine.format(sql));
  text += fmt::format(R"(,"kind":"{}"}})", kind);
  if (text.size() <= in.context.limits.bytes) return mcp::ToolResult{std::move(text)};
  // Part of a statement would be another statement.
  return mcp::ToolResult{fmt::format(
      R"({{"kind":"{}","truncated":true,"note":"The SQL is sound, but too long to repeat."}})",
      kind)};
}

mcp::Outcome describe(const Invocation& in) {
  constexpr int64_t kLeastBytes = 200;
  const auto cap = static_cast<int64_t>(in.context.limits.bytes);
  const int64_t bytes =
      std::clamp(meta_count(in.call, mcp::kMaxBytesKey).value_or(cap), kLeastBytes, cap);
  return mcp::ToolResult{in.context.describer.describe(
      {in.arguments.texts("tables"), std::string(trim(in.arguments.text("search"))),
       static_cast<size_t>(bytes), meta_count(in.call, mcp::kConciseKey) == 1},
      Deadline(in.context.timeout, &in.call.cancellation))};
}

}  // namespace

std::vector<ToolSpec> read_tools() {
  return {
      {"describe_schema",
       "Describe the schema",
       "Show the tables and views with their columns, keys, sizes and common values, and the "
       "glossary.",
       ToolSpec::Impact::reads,
       {{"tables", Type::strings, "Only these tables"},
        {"search", Type::string,
         "A question, name or stored value: gives what bears on it, and how values are spelt"}},
       everyone,
       describe},
      {"read_records",
       "Read records",
       "Read rows of one table or view. For joins, sums and counts use query.",
       ToolSpec::Impact::reads,
       {kTable,
        {"filters", Type::object,
         R"(Conditions by column, all of which must hold: {"city":"Oslo","email":null,"id":[1,2],)"
         R"("age":{"gt":25}}. Operators: eq ne gt gte lt lte in not_in like contains)"},
        {"columns", Type::strings, "Default: all"},
        {"order_by", Type::strings, R"(E.g. ["age desc"])"},
        {"limit", Type::count, ""},
        {"offset", Type::count, ""}},
       everyone,
       read_records},
      {"query",
       "Run a query",
       "Run one SQL statement that only reads, and get its rows.",
       ToolSpec::Impact::reads,
       {kSql, kParams},
       everyone,
       query},
      {"check_sql",
       "Check SQL",
       "Check any SQL against the schema without running it, and get it back formatted.",
       ToolSpec::Impact::reads,
       {kSql},
       everyone,
       check_sql},
  };
}

}  // namespace rowtalk
