#include "reads.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "engines/sql_checks.hpp"
#include "engines/tokens.hpp"
#include "errors.hpp"

namespace rowtalk::duckdb {
namespace {

/// Table functions that change settings although those are locked, or that run SQL unseen.
constexpr auto kForbidden = std::to_array<std::string_view>(
    {"checkpoint", "disable_logging", "disable_peg_parser", "disable_profiling", "enable_logging",
     "enable_peg_parser", "enable_profiling", "force_checkpoint", "json_execute_serialized_sql",
     "query", "truncate_duckdb_logs"});

/// Each function that DuckDB's parser finds, and NULL if it cannot show what it parsed.
constexpr const char* kFunctionsCalled = R"(
  SELECT CASE key WHEN 'function_name' THEN lower(json_extract_string(value, '$')) END
  FROM json_tree(json_serialize_sql(?::VARCHAR))
  WHERE key IN ('function_name', 'error_message'))";

[[noreturn]] void refuse_statement() {
  fail(ErrorKind::denied,
       "Only a query can be run on DuckDB here. Settings, transactions, files, extensions, secrets "
       "and other databases are off. For CALL f(), use SELECT * FROM f().");
}

/// The tokens of the one statement in `sql`.
std::vector<Token> one_statement(const std::string& sql) {
  std::vector<Token> tokens = tokenize(sql, Lexis::postgres);
  while (!tokens.empty() && tokens.back().is(";")) tokens.pop_back();
  tokens.erase(tokens.begin(), std::ranges::find_if(tokens, [](auto& it) { return !it.is(";"); }));
  if (tokens.empty()) refuse_empty_sql();
  return tokens;
}

/// Where the statement that an EXPLAIN is about starts; 0 for any other.
size_t after_explain(const std::vector<Token>& tokens) {
  if (!tokens[0].is("explain")) return 0;
  size_t i = 1;
  if (token_at(tokens, i).is("(") &&
      token_at(tokens, i + 1).is_any({"analyze", "analyse", "format"})) {
    while (i < tokens.size() && !tokens[i - 1].is(")")) ++i;
  }
  while (token_at(tokens, i).is_any({"analyze", "analyse", "verbose"})) ++i;
  return i < tokens.size() ? i : 0;
}

/// Only gives the better message, and gives it before names are looked up. The type decides.
void refuse_by_keyword(const Token& keyword) {
  if (keyword.is_any({"alter", "comment", "create", "delete", "drop", "insert", "merge", "truncate",
                      "update"})) {
    throw Error(ErrorKind::denied, kOnlyReads);
  }
  if (keyword.is_any({"attach", "call", "checkpoint", "copy", "detach", "execute", "export",
                      "force", "import", "install", "load", "reset", "set", "use"})) {
    refuse_statement();
  }
}

/// With a LIMIT, a sort keeps only its best rows, and so need not hold a whole table in memory.
bool is_sort_without_limit(const std::vector<Token>& tokens) {
  if (!tokens[0].is_any({"select", "from", "with"})) return false;
  bool sorts = false;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    depth += (tokens[i].is("(") ? 1 : 0) - (tokens[i].is(")") ? 1 : 0);
    if (depth > 0) continue;
    if (tokens[i].is_any({"limit", "fetch", "offset"})) return false;
    sorts = sorts || (tokens[i].is("order") && token_at(tokens, i + 1).is("by"));
  }
  return sorts;
}

void refuse_functions(Connection& connection, const std::string& sql) {
  const std::string lower = ascii_lower(sql);
  const auto* const mentioned = std::ranges::find_if(
      kForbidden, [&](std::string_view name) { return lower.find(name) != std::string::npos; });
  if (mentioned == kForbidden.end()) return;
  for (const std::vector<Value>& row : connection.query(kFunctionsCalled, {Value::of_text(sql)})) {
    if (row[0].is_null()) {
      fail(ErrorKind::denied,
           "The word \"{}\" is also a function that is not allowed, and this statement cannot be "
           "checked for it. In a PIVOT, list the values with IN.",
           *mentioned);
    }
    if (std::ranges::find(kForbidden, row[0].bytes) != kForbidden.end()) {
      fail(ErrorKind::denied,
           "The function {} is not allowed: it can change settings or run other SQL.",
           row[0].bytes);
    }
  }
}

class NoRows : public RowSink {
 public:
  void begin(std::span<const std::string_view> /*columns*/) override {}
  bool add(std::span<const Cell> /*row*/) override { return true; }
};

/// Before a PIVOT, DuckDB puts statements that make temporary types of the values it finds.
Owned<c::Prepared> compile(Connection& connection, const Connection::Parsed& parsed,
                           c::StatementType wanted) {
  for (size_t i = 0;; ++i) {
    Owned<c::Prepared> prepared = connection.prepare(parsed, i);
    const c::StatementType type = api().prepared_statement_type(prepared.get());
    const bool is_last = i + 1 == parsed.count;
    if (type != (is_last ? wanted : c::StatementType::create)) refuse_statement();
    if (is_last) return prepared;
    NoRows none;
    connection.run(prepared.get(), {}, none);
  }
}

std::string with_text_for(const Unreadable& result, const std::string& sql) {
  std::vector<std::string> columns;
  columns.reserve(result.names.size());
  for (size_t i = 0; i < result.names.size(); ++i) {
    columns.push_back(fmt::format("#{}{} AS {}", i + 1, result.is_readable[i] ? "" : "::VARCHAR",
                                  quote_name(result.names[i])));
  }
  return fmt::format("SELECT {} FROM ({})", join(columns, ", "), sql);
}

void run(Connection& connection, const std::string& sql, c::Prepared* prepared,
         const std::vector<Value>& params, RowSink& rows) {
  const auto run_text = [&](const std::string& text, c::StatementType type, RowSink& sink) {
    connection.run(compile(connection, connection.parse(text), type).get(), params, sink);
  };
  try {
    if (const std::optional<Unreadable> unreadable = connection.run(prepared, params, rows)) {
      run_text(with_text_for(*unreadable, sql), c::StatementType::select, rows);
    }
  } catch (const DuckdbError& error) {
    // A thread that fails interrupts the others, and in a stream DuckDB 1.5 may then report only
    // the interruption. A run that keeps no rows meets the cause again.
    NoRows none;
    if (error.is_interruption())
      run_text("EXPLAIN ANALYZE " + sql, c::StatementType::explain, none);
    throw;
  }
}

}  // namespace

void run_read(Connection& connection, const Statement& statement, RowSink* rows) {
  constexpr auto kSelect = c::StatementType::select;
  refuse_nul_or_excess(statement.sql, Lexis::postgres);
  if (statement.is_built) {
    const auto prepared = compile(connection, connection.parse(statement.sql), kSelect);
    return run(connection, statement.sql, prepared.get(), statement.params, *rows);
  }
  const std::vector<Token> tokens = one_statement(statement.sql);
  const auto text_from = [&](size_t i) {
    return std::string(tokens[i].text.begin(), tokens.back().text.end());
  };
  const size_t start = after_explain(tokens);
  refuse_by_keyword(tokens[start]);
  if (std::ranges::any_of(tokens, [](const Token& token) { return token.is(";"); })) {
    refuse_several_reads();
  }
  std::string query = text_from(start);
  Connection::Parsed parsed = connection.parse(query);
  refuse_functions(connection, query);
  if (rows != nullptr && rows->most_rows() < INT32_MAX && is_sort_without_limit(tokens)) {
    parsed = connection.parse(query += fmt::format(" LIMIT {}", rows->most_rows()));
  }
  Owned<c::Prepared> prepared = compile(connection, parsed, kSelect);
  if (start > 0)
    prepared = compile(connection, connection.parse(text_from(0)), c::StatementType::explain);
  if (rows != nullptr) run(connection, query, prepared.get(), statement.params, *rows);
}

}  // namespace rowtalk::duckdb
