#include "visibility.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "view_sources.hpp"

namespace rowtalk::duckdb {

Visibility::Visibility(Connection& connection, Schema& schema, const Grants& grants)
    : GrantedCatalog(schema, grants, Lexis::postgres) {
  if (grants.hidden.empty()) return;
  for (const auto& [name, columns] : grants.hidden) {
    hidden_[table_with_hidden(schema, name, columns, grants).name] = columns;
  }
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const std::string& name : schema.names()) {
      const Table& table = *schema.find(name);
      for (const Column& column : table.columns) {
        if (is_hidden(name, column.name) || !is_derived(table, column)) continue;
        hidden_[name].push_back(column.name);
        has_changed = true;
      }
    }
  }
  for (const std::string& name : schema.names()) {
    const Table& table = *schema.find(name);
    if (table.kind != Table::Kind::view || !grants.read.contains(name)) continue;
    if (shows_hidden(table, schema, connection)) withheld_.insert(name);
  }
}

std::vector<std::string> Visibility::hidden_in(const Table& table) const {
  const auto found = hidden_.find(table.name);
  return found == hidden_.end() ? std::vector<std::string>() : found->second;
}

std::string Visibility::why_withheld(const Table& table) const {
  return withheld_.contains(table.name) ? kCouldShowHidden : "";
}

bool Visibility::is_hidden(const std::string& table, std::string_view column) const {
  const auto found = hidden_.find(table);
  return found != hidden_.end() && has_name(found->second, column);
}

bool Visibility::is_derived(const Table& table, const Column& column) const {
  for (const ForeignKey& key : table.foreign_keys) {
    for (size_t i = 0; i < key.columns.size(); ++i) {
      if (equal_ignoring_ascii_case(key.columns[i], column.name) &&
          is_hidden(key.parent, key.parent_columns.at(i)))
        return true;
    }
  }
  return column.generated &&
         std::ranges::any_of(names_in(column.default_sql, Lexis::postgres),
                             [&](const std::string& name) { return is_hidden(table.name, name); });
}

bool Visibility::shows_hidden(const Table& view, Schema& schema, Connection& connection) const {
  const ViewSources sources = sources_of(view, schema, connection);
  for (const auto& [table, columns] : sources.columns) {
    for (const std::string& column : columns) {
      if (is_hidden(table, column)) return true;
    }
  }
  return sources.is_opaque;
}

}  // namespace rowtalk::duckdb
