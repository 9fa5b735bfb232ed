#include "engines/advice.hpp"

#include <map>

#include <fmt/core.h>

#include "base/nearest.hpp"
#include "base/text.hpp"

namespace rowtalk {
namespace {

/// Returns a sentence with the foreign keys between the tables `table_names`, or "".
std::string describe_joins(const std::vector<std::string>& table_names, Catalog& catalog) {
  std::vector<std::string> conditions;
  for (const std::string& name : table_names) {
    for (const ForeignKey& key : catalog.find(name)->foreign_keys) {
      if (!has_name(table_names, key.parent) || key.parent_columns.size() != 1) continue;
      conditions.push_back(
          fmt::format("{}.{} = {}.{}", name, key.columns[0], key.parent, key.parent_columns[0]));
    }
  }
  return conditions.empty() ? ""
                            : fmt::format(" Each table must be in FROM or JOIN. They join on: {}.",
                                          join(conditions, ", "));
}

}  // namespace

const Table* table_named_at(const std::vector<Token>& tokens, size_t i, Catalog& catalog) {
  const auto name_at = [&](size_t place) {
    const Token& token = token_at(tokens, place);
    return token.kind == Token::Kind::word ? token.as_name() : token.unquoted();
  };
  if (token_at(tokens, i).kind == Token::Kind::symbol) return nullptr;
  const bool has_prefix = token_at(tokens, i - 1).is(".");
  const Table* in_schema = has_prefix ? catalog.find(name_at(i - 2) + '.' + name_at(i)) : nullptr;
  return in_schema != nullptr ? in_schema : catalog.find(name_at(i));
}

std::vector<const Table*> tables_in_sql(std::string_view sql, Catalog& catalog, Lexis lexis) {
  const std::vector<Token> tokens = tokenize(sql, lexis);
  std::map<std::string_view, const Table*> by_name;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (const Table* table = table_named_at(tokens, i, catalog))
      by_name.emplace(table->name, table);
  }
  std::vector<const Table*> tables;
  tables.reserve(by_name.size());
  for (const auto& [name, table] : by_name) tables.push_back(table);
  return tables;
}

std::string column_advice(const std::string& missing, std::string_view sql, Catalog& catalog,
                          Lexis lexis) {
  std::vector<std::string> known;
  std::vector<std::string> owners;
  std::vector<std::string> table_names;
  bool searches_text = false;
  for (const Table* table : tables_in_sql(sql, catalog, lexis)) {
    table_names.push_back(table->name);
    searches_text = searches_text || table->module == "fts5";
    if (has_name(table->hidden_columns, missing)) table->column(missing);
    if (has_name(table->column_names(), missing)) owners.push_back(table->name);
    for (const Column& column : table->columns) {
      if (!has_name(known, column.name)) known.push_back(column.name);
    }
  }
  if (!owners.empty()) {
    return fmt::format(" That column is in {}.{}", join(owners, " and "),
                       describe_joins(table_names, catalog));
  }
  if (!has_name(names_in(sql, lexis), missing)) {
    return searches_text ? R"( In a search, a word with - or : needs double quotes: '"e-mail"'.)"
                         : " A view or trigger that the statement uses refers to it.";
  }
  const bool quoted = sql.find(quote_name(missing)) != std::string_view::npos;
  return suggest(missing, known, "columns") +
         (quoted ? " Text goes in single quotes; double quotes are for names." : "");
}

}  // namespace rowtalk
