#include "engines/granted_catalog.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rowtalk {
namespace {

using Names = std::vector<std::string>;

bool has_any(const Names& names, const Names& wanted) {
  return std::ranges::any_of(wanted, [&](const auto& each) { return has_name(names, each); });
}

/// `table` without the `hidden` columns or anything that names one.
Table without_columns(Table table, const Names& hidden, const Grants& grants, Lexis lexis) {
  const auto is_hidden = [&](const Column& column) { return has_name(hidden, column.name); };
  const auto any_hidden = [&](const Names& names) { return has_any(hidden, names); };
  const auto mentions = [&](const std::string& sql) { return any_hidden(names_in(sql, lexis)); };
  for (const Column& column : table.columns) {
    if (is_hidden(column)) table.hidden_columns.push_back(column.name);
  }
  std::erase_if(table.columns, is_hidden);
  if (any_hidden(table.primary_key)) table.primary_key.clear();
  std::erase_if(table.unique, any_hidden);
  std::erase_if(table.foreign_keys, [&](const ForeignKey& key) {
    return any_hidden(key.columns) || !grants.read.contains(key.parent);
  });
  std::erase_if(table.checks, mentions);
  std::erase_if(table.indexes, mentions);
  table.triggers.clear();
  if (mentions(table.partitioning)) table.partitioning.clear();
  const auto drop_if_telling = [&](std::string& comment) {
    const std::string words = ascii_lower(comment);
    const auto is_in = [&](const std::string& name) {
      return words.find(ascii_lower(name)) != std::string::npos;
    };
    if (std::ranges::any_of(hidden, is_in)) comment.clear();
  };
  drop_if_telling(table.comment);
  for (Column& column : table.columns) drop_if_telling(column.comment);
  return table;
}

}  // namespace

const std::vector<std::string>& GrantedCatalog::names() {
  if (!names_) {
    Names seen = whole_.names();
    std::erase_if(seen, [&](const std::string& name) { return find(name) == nullptr; });
    names_ = std::move(seen);
  }
  return *names_;
}

const Table* GrantedCatalog::find(std::string_view name) {
  const Table* whole = whole_.find(name);
  if (whole == nullptr) return nullptr;
  auto known = tables_.find(whole->name);
  if (known == tables_.end()) known = tables_.emplace(whole->name, as_seen(*whole)).first;
  return known->second ? &*known->second : nullptr;
}

std::optional<Table> GrantedCatalog::as_seen(const Table& whole) const {
  if (is_internal(whole)) return std::nullopt;
  Table table = without_columns(whole, hidden_in(whole), grants_, lexis_);
  const bool is_granted = grants_.read.contains(whole.name) && why_withheld(whole).empty();
  if (table.columns.empty() || !(is_granted || grants_.insert.contains(whole.name))) {
    return std::nullopt;
  }
  table.readable = whole.readable && is_granted;
  return table;
}

void GrantedCatalog::deny_if_withheld(std::string_view name) {
  const Table* seen = find(name);
  const Table* whole = whole_.find(name);
  if (whole == nullptr || (seen != nullptr && seen->readable)) return;
  std::string why;
  if (grants_.read.contains(whole->name) && whole->readable) {
    why = why_withheld(*whole);
    why = ": " + (why.empty() ? kCouldShowHidden : why);
  }
  fail(ErrorKind::denied, "The role \"{}\" may not read {}{}.", grants_.role, whole->name, why);
}

const Table& table_to_sample(Catalog& seen, const std::string& name, const Names& columns) {
  seen.deny_if_withheld(name);
  const Table& table = seen.table(name);
  if (table.kind != Table::Kind::table) fail(ErrorKind::invalid, "{} is not a table.", name);
  for (const std::string& column : columns) table.column(column);
  return table;
}

const Table& table_with_hidden(Catalog& whole, const std::string& name, const Names& columns,
                               const Grants& grants) {
  const Table* table = whole.find(name);
  const auto gone = std::ranges::find_if(columns, [&](const std::string& column) {
    return table == nullptr || !has_name(table->column_names(), column);
  });
  if (table != nullptr && gone == columns.end()) return *table;
  fail(ErrorKind::denied,
       "The role \"{}\" hides {}.{}, which the schema no longer has. It may have been renamed, so "
       "nothing can be used until the config file is corrected and the server restarted.",
       grants.role, name, gone == columns.end() ? "*" : *gone);
}

}  // namespace rowtalk
