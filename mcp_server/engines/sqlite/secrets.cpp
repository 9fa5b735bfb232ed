#include "secrets.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "engines/granted_catalog.hpp"
#include "engines/tokens.hpp"

namespace rowtalk::sqlite {
namespace {

constexpr std::array kRowidNames = {"rowid", "_rowid_", "oid"};

}  // namespace

Secrets::Secrets(Schema& schema, const Grants& grants) : schema_(schema), grants_(grants) {
  for (const auto& [name, columns] : grants.hidden) {
    const Table& table = table_with_hidden(schema, name, columns, grants);
    for (const std::string& column : columns) {
      hide(ascii_lower(name), ascii_lower(column));
      // MATCH searches columns without naming them.
      if (table.kind == Table::Kind::virtual_table) withhold(ascii_lower(name), {});
    }
  }
  if (hidden_.empty()) return;
  configured_ = changed_;

  std::unordered_map<std::string, std::vector<const SchemaObject*>> readers;
  for (const SchemaObject& object : schema.objects()) {
    for (const std::string& source : sources_of(object)) readers[source].push_back(&object);
  }
  for (const auto& [name, objects] : readers) {
    // These hold definitions, samples and indexes of whatever else there is.
    const bool is_internal = is_reserved(name) || schema.shadow_owner(name) != nullptr;
    if (is_schema_table(name) || (is_internal && schema.object("table", name) != nullptr)) {
      withhold(name, {});
    }
  }
  while (!changed_.empty()) {
    std::set<const SchemaObject*> due;
    for (const std::string& name : std::exchange(changed_, {})) {
      if (const SchemaObject* own = schema.object("table", name)) {
        due.insert(own);  // For its generated columns.
        if (has_index_on_hidden(name)) ranked_.insert(name);
      }
      due.insert(readers[name].begin(), readers[name].end());
    }
    for (const SchemaObject* object : due) follow(*object);
  }
}

void Secrets::follow(const SchemaObject& object) {
  for (const Flow& flow : flows_of(object, schema_)) {
    if (const auto source = secret_source(flow.from)) apply(flow, {&object, *source});
  }
  if (object.type == "view") follow_ranking(object);
}

std::optional<std::string> Secrets::secret_source(const Reads& reads) {
  for (const auto& [table, column] : reads.columns) {
    if (is_hidden(table, column)) return table;
  }
  for (const std::string& table : reads.whole) {
    if (withheld_.contains(table) || hidden_.contains(table)) return table;
  }
  for (const std::string& table : reads.tables) {
    if (withheld_.contains(table)) return table;
    const auto is_read = [&](const std::string& column) { return reads.names.contains(column); };
    const auto found = hidden_.find(table);
    if (found != hidden_.end() && std::ranges::any_of(found->second, is_read)) return table;
  }
  return std::nullopt;
}

void Secrets::apply(const Flow& flow, const Cause& cause) {
  // A table that the role's `hide` names is meant to be read, so it loses only columns.
  const bool is_plain = schema_.find(flow.table)->kind == Table::Kind::table;
  if (flow.picks_rows && !(is_plain && configured_.contains(flow.table))) {
    if (is_plain && has_name(grants_.read.names, flow.table)) return;
    withhold(flow.table, cause);
  }
  for (const std::string& column : flow.columns) hide(flow.table, column);
}

void Secrets::follow_ranking(const SchemaObject& view) {
  const std::string name = ascii_lower(view.name);
  const std::vector<std::string> names = names_in(select_of(view));
  const auto source =
      std::ranges::find_if(names, [&](const auto& each) { return ranked_.contains(each); });
  if (source == names.end()) return;
  if (ranked_.insert(name).second) changed_.insert(name);
  // Such a view cannot be pointed at a stand-in that reads the table without its indexes.
  const auto uses = [&](const char* word) { return has_name(names, word); };
  if (uses("main") || uses("indexed") || std::ranges::any_of(kRowidNames, uses)) {
    withhold(name, {&view, *source});
  }
}

bool Secrets::has_index_on_hidden(const std::string& table) {
  const Table& whole = *schema_.find(table);
  const Layout& layout = *schema_.layout(table);
  // Any other primary key is the order of the table itself.
  const bool key_has_index = layout.starts_with_rowid || layout.key.empty();
  return (key_has_index && any_hidden(table, whole.primary_key)) ||
         std::ranges::any_of(whole.unique, [&](auto& each) { return any_hidden(table, each); }) ||
         std::ranges::any_of(whole.indexes, [&](auto& sql) { return mentions_hidden(table, sql); });
}

void Secrets::hide(const std::string& table, const std::string& column) {
  Names& hidden = hidden_[table];
  if (!hidden.insert(column).second) return;
  changed_.insert(table);

  const Layout* layout = schema_.layout(table);
  if (layout == nullptr || layout->without_rowid || layout->key.empty()) return;
  Names of_rowid = {ascii_lower(layout->columns[layout->key[0].column])};
  const std::vector<std::string> columns = schema_.find(table)->column_names();
  for (const char* name : kRowidNames) {
    if (!has_name(columns, name)) of_rowid.insert(name);
  }
  if (of_rowid.contains(column)) hidden.merge(of_rowid);
}

void Secrets::withhold(const std::string& table, const Cause& cause) {
  if (withheld_.emplace(table, cause).second) changed_.insert(table);
}

bool Secrets::is_hidden(const std::string& table, const std::string& column) const {
  const auto found = hidden_.find(ascii_lower(table));
  return found != hidden_.end() && found->second.contains(ascii_lower(column));
}

bool Secrets::any_hidden(const std::string& table, const std::vector<std::string>& columns) const {
  return std::ranges::any_of(columns, [&](const auto& each) { return is_hidden(table, each); });
}

bool Secrets::mentions_hidden(const std::string& table, std::string_view sql) const {
  return hidden_.contains(ascii_lower(table)) && any_hidden(table, names_in(sql));
}

const Secrets::Cause* Secrets::withheld(const std::string& table) const {
  const auto found = withheld_.find(ascii_lower(table));
  return found == withheld_.end() ? nullptr : &found->second;
}

}  // namespace rowtalk::sqlite
