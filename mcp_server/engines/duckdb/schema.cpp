#include "schema.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "engines/packing.hpp"
#include "engines/tokens.hpp"
#include "errors.hpp"

namespace rowtalk::duckdb {
namespace {

/// `columns` of one of DuckDB's catalog functions, for this file alone.
std::string listing(std::string_view columns, std::string_view function) {
  return fmt::format(
      "SELECT schema_name, {} FROM {}() "
      "WHERE database_name = current_database()",
      columns, function);
}

std::vector<std::string> texts_in(const Value& list) {
  std::vector<std::string> texts;
  for (const Cell& cell : unpack(list.bytes)) texts.emplace_back(cell.bytes);
  return texts;
}

Column column_of(const std::string& name, const std::string& type) {
  const bool is_nested = type.ends_with(']') || type.starts_with("STRUCT(") ||
                         type.starts_with("MAP(") || type.starts_with("UNION(");
  Column column{.name = name, .type = type, .is_nested = is_nested};
  if (type == "VARIANT" || type.starts_with("GEOMETRY")) column.compared_as = "VARCHAR";
  return column;
}

/// DuckDB shows a generated column's expression as its default; only the definition tells which.
void mark_generated(Table& table, const std::string& definition) {
  const std::vector<Token> tokens = tokenize(definition, Lexis::postgres);
  size_t column = 0;
  int depth = 0;
  for (size_t i = 0; i < tokens.size() && column < table.columns.size(); ++i) {
    if (tokens[i].is_any({"(", "[", "{"})) ++depth;
    if (tokens[i].is_any({")", "]", "}"})) --depth;
    if (depth == 1 && tokens[i].is(",")) ++column;
    if (depth == 1 && tokens[i].is("generated") && token_at(tokens, i + 1).is("always")) {
      table.columns[column].generated = true;
    }
  }
}

/// The catalog has a view's columns as they were when it was made, even if it no longer works.
void refresh_view(Connection& connection, Table& view) {
  try {
    std::vector<Column> columns;
    for (const std::vector<Value>& row : connection.query("DESCRIBE " + view.qualified_name)) {
      Column& column = columns.emplace_back(column_of(row[0].bytes, row[1].bytes));
      const auto old = std::ranges::find(view.columns, column.name, &Column::name);
      if (old != view.columns.end()) column.comment = old->comment;
    }
    view.columns = std::move(columns);
  } catch (const DuckdbError& error) {
    view.problem = error.kind() == ErrorKind::denied
                       ? "it needs a file or an extension, and those are off"
                       : error.cause();
  }
}

}  // namespace

Schema::Schema(Connection& connection) : stamp_(connection.stamp()) {
  database_ = connection.query("SELECT current_database()")[0][0].bytes;
  for (const auto& row :
       connection.query("SELECT keyword_name FROM duckdb_keywords() "
                        "WHERE keyword_category IN ('reserved', 'type_function')")) {
    reserved_.insert(row[0].bytes);
  }
  read_tables(connection);
  read_columns(connection);
  read_constraints(connection);
  read_indexes(connection);
  std::string whole = api().library_version();
  for (auto& [key, entry] : entries_) {
    Table& table = entry.table;
    table.kind == Table::Kind::view ? refresh_view(connection, table)
                                    : mark_generated(table, entry.source.sql);
    whole += entry.source.sql + '\0' + table.problem + '\0' + table.comment;
    for (const Column& column : table.columns) whole += '\0' + column.name + '\0' + column.comment;
  }
  fingerprint_ = fmt::format("{:016x}", std::hash<std::string>()(whole));
}

void Schema::read_tables(Connection& connection) {
  const std::string sql =
      fmt::format("FROM ({} UNION ALL {} AND NOT internal) ORDER BY schema_name <> 'main', 1, 2",
                  listing("table_name, comment, sql, estimated_size", "duckdb_tables"),
                  listing("view_name, comment, sql, NULL", "duckdb_views"));
  for (const std::vector<Value>& row : connection.query(sql)) {
    Entry entry{.source = {row[0].bytes, row[1].bytes, row[3].bytes, row[4].integer}};
    Table& table = entry.table;
    table.name = name_for(row[0].bytes, row[1].bytes);
    table.kind = row[4].is_null() ? Table::Kind::view : Table::Kind::table;
    // In three parts, since a schema may have the name of the file.
    table.qualified_name =
        join({quote_name(database_), quote_name(row[0].bytes), quote_name(row[1].bytes)}, ".");
    table.comment = row[2].bytes;
    names_.push_back(table.name);
    entries_.emplace(ascii_lower(names_.back()), std::move(entry));
  }
}

void Schema::read_columns(Connection& connection) {
  const std::string sql = listing(
      "table_name, column_name, data_type, is_nullable, column_default, comment", "duckdb_columns");
  for (const auto& row : connection.query(sql + " AND NOT internal ORDER BY column_index")) {
    Column& column =
        owner_of(row).table.columns.emplace_back(column_of(row[2].bytes, row[3].bytes));
    column.not_null = row[4].integer == 0;
    column.default_sql = row[5].bytes;
    column.comment = row[6].bytes;
  }
}

void Schema::read_constraints(Connection& connection) {
  const std::string sql = listing(
      "table_name, constraint_type, constraint_column_names, expression, referenced_table, "
      "referenced_column_names",
      "duckdb_constraints");
  for (const auto& row : connection.query(sql + " ORDER BY constraint_index")) {
    Table& table = owner_of(row).table;
    const std::string& type = row[2].bytes;
    if (type == "PRIMARY KEY") table.row_key = table.primary_key = texts_in(row[3]);
    if (type == "UNIQUE") table.unique.push_back(texts_in(row[3]));
    if (type == "CHECK") table.checks.push_back(row[4].bytes);
    if (type != "FOREIGN KEY") continue;
    // A key cannot leave its schema.
    if (const Table* parent = find(name_for(row[0].bytes, row[5].bytes))) {
      table.foreign_keys.push_back({texts_in(row[3]), parent->name, texts_in(row[6])});
    }
  }
}

void Schema::read_indexes(Connection& connection) {
  const std::string sql =
      listing("table_name, index_name, is_unique, expressions::VARCHAR[]", "duckdb_indexes");
  for (const auto& row : connection.query(sql + " ORDER BY index_name")) {
    owner_of(row).table.indexes.push_back(fmt::format("{}{}({})",
                                                      row[3].integer != 0 ? "UNIQUE " : "",
                                                      row[2].bytes, join(texts_in(row[4]), ", ")));
  }
}

Schema::Entry& Schema::owner_of(const std::vector<Value>& row) {
  return entries_.at(ascii_lower(name_for(row[0].bytes, row[1].bytes)));
}

const Table* Schema::find(std::string_view name) {
  for (const std::string& each : {std::string(name), from_sql(name), name_for("main", name)}) {
    const auto found = entries_.find(ascii_lower(each));
    if (found != entries_.end()) return &found->second.table;
  }
  return nullptr;
}

/// The name of the table that `spelling` is in SQL, with its quotes and qualifiers; "" if none.
std::string Schema::from_sql(std::string_view spelling) const {
  const std::vector<Token> tokens = tokenize(spelling, Lexis::postgres);
  std::vector<std::string> parts;
  for (size_t i = 0; i < tokens.size(); i += 2) {
    if (i + 1 < tokens.size() && !tokens[i + 1].is(".")) return {};
    parts.push_back(tokens[i].as_name());
  }
  if (parts.size() == 3 && equal_ignoring_ascii_case(parts[0], database_))
    parts.erase(parts.begin());
  if (parts.size() == 1) parts.insert(parts.begin(), "main");
  return parts.size() == 2 ? name_for(parts[0], parts[1]) : "";
}

const Schema::Source& Schema::source_of(const Table& table) const {
  return entries_.at(ascii_lower(table.name)).source;
}

bool Schema::is_reserved(const std::string& word) const {
  return reserved_.contains(ascii_lower(word));
}

const Schema::Macros& Schema::macros(Connection& connection) {
  if (!macros_) {
    Macros all;
    for (const auto& row :
         connection.query(listing("function_name, macro_definition", "duckdb_functions"))) {
      all.emplace_back(ascii_lower(row[1].bytes), row[2].bytes);
    }
    macros_ = std::move(all);
  }
  return *macros_;
}

std::string Schema::name_for(std::string_view schema, std::string_view name) {
  const auto part = [](std::string_view text) {
    return text.find('.') == std::string_view::npos && !text.starts_with('"') ? std::string(text)
                                                                              : quote_name(text);
  };
  return schema == "main" ? part(name) : part(schema) + '.' + part(name);
}

}  // namespace rowtalk::duckdb
