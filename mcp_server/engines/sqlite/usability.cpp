#include "usability.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "engines/tokens.hpp"

namespace rowtalk::sqlite {
namespace {

/// Statements that between them reach the definition, foreign keys and triggers of `table`.
std::vector<std::string> uses_of(const Table& table) {
  const std::string name = in_main(table.name);
  std::vector<std::string> assignments;
  for (const Column& column : table.columns) {
    if (!column.generated) assignments.push_back(quote_name(column.name) + " = NULL");
  }
  std::vector<std::string> uses = {"SELECT * FROM " + name};
  if (table.kind == Table::Kind::virtual_table || assignments.empty()) return uses;
  uses.insert(uses.end(), {"DELETE FROM " + name, "INSERT INTO " + name + " DEFAULT VALUES",
                           "UPDATE " + name + " SET " + join(assignments, ", ")});
  return uses;
}

/// What SQLite says against `attempt`; "" if it has no fault to find with the SQL.
template <typename Attempt>
std::string objection_to(const Attempt& attempt) {
  try {
    attempt();
    return {};
  } catch (const SqliteError& error) {
    if (error.kind() != ErrorKind::invalid) throw;
    return error.said();
  }
}

bool is_usable(Connection& connection, const Table& table) {
  return std::ranges::all_of(uses_of(table), [&](const std::string& sql) {
    const std::string objection = objection_to([&] {
      Cursor cursor = connection.prepare(sql);
      // A full-text table looks for the table with its content only when it is read.
      if (table.kind == Table::Kind::virtual_table) cursor.next();
    });
    return objection.empty() || objection.ends_with("because it is a view");
  });
}

[[noreturn]] void refuse_typo(std::string_view type, std::string_view name, const Token& token) {
  fail(ErrorKind::invalid,
       "The {} {} uses {}, which is no column. Correct the name, or put text in single quotes.",
       type, name, token.text);
}

}  // namespace

void add_unusable(Schema& schema, const std::set<std::string>& names, Dangling& found) {
  std::set<std::string> suspects;
  for (const SchemaObject& object : schema.objects()) {
    const auto is_affected = [&](const std::string& name) { return names.contains(name); };
    if (std::ranges::any_of(names_in(object.sql), is_affected)) suspects.insert(object.table);
  }
  for (const std::string& name : suspects) {
    const Table* table = schema.find(name);
    if (table == nullptr || is_reserved(name) || schema.shadow_owner(name) != nullptr) continue;
    if (is_usable(schema.connection(), *table)) continue;
    const bool is_view = table->kind == Table::Kind::view;
    found[fmt::format("the {} {} would no longer work\n", is_view ? "view" : "table",
                      table->name)] = 1;
  }
}

std::string why_not_definable(Schema& schema, const SchemaObject& object) {
  const bool is_table = object.type == "table";
  if ((!is_table && object.type != "index") || object.sql.empty() || !module_of(object).empty() ||
      schema.shadow_owner(object.table) != nullptr) {
    return {};
  }
  // The name is taken, so the table is tried in `temp`, and the index under another name.
  std::string_view rest = object.sql;
  auto token = next_token(rest);
  while (!is_table && token && !token->is("on")) token = next_token(rest);
  const char* start = is_table ? "CREATE TEMP" : R"(CREATE INDEX "rowtalk trial" ON)";
  return objection_to(
      [&] { schema.connection().define(fmt::format("EXPLAIN {} {}", start, rest)); });
}

void refuse_quoted_typos(Schema& schema, const SchemaObject& object) {
  const Table* table = schema.find(object.table);
  if (table == nullptr || object.sql.find('"') == std::string::npos) return;
  for (const std::string& sql : uses_of(*table)) {
    const std::string objection = objection_to([&] { schema.connection().prepare_strictly(sql); });
    for (const Token& token : tokenize(object.sql)) {
      if (token.text[0] != '"' || !objection.starts_with("no such column")) continue;
      if (!objection.ends_with(": " + token.unquoted()) &&
          objection.find(token.text) == std::string::npos)
        continue;
      refuse_typo(object.type, object.name, token);
    }
  }
}

void refuse_quoted_typos(const Table& table, std::string_view sql, std::string_view old_sql) {
  std::vector<std::string> expressions = expressions_after("as", sql);
  expressions.insert(expressions.end(), table.checks.begin(), table.checks.end());
  for (const std::string& expression : expressions) {
    if (old_sql.find(expression) != std::string_view::npos) continue;
    const std::vector<Token> tokens = tokenize(expression);
    for (size_t i = 0; i < tokens.size(); ++i) {
      const bool is_column = has_name(table.column_names(), tokens[i].unquoted());
      const bool is_other_name = (i > 0 && tokens[i - 1].is_any({"collate", "as"})) ||
                                 (i + 1 < tokens.size() && tokens[i + 1].is_any({".", "("}));
      if (tokens[i].text[0] == '"' && !is_column && !is_other_name)
        refuse_typo("table", table.name, tokens[i]);
    }
  }
}

}  // namespace rowtalk::sqlite
