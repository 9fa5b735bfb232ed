#include "policy/roles.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/nearest.hpp"

namespace rowtalk {
namespace {

std::vector<Grants> built_in_roles() {
  const TableSet all{.all = true};
  const Grants editor{"editor", all, all, all, all, {}, true};
  Grants admin = editor;
  admin.role = "admin";
  admin.change_schema = true;
  return {{"reader", all}, editor, admin};
}

const Table& table_for(const Setting& name, Catalog& catalog) {
  return found_for(name, [&](const std::string& text) -> auto& { return catalog.table(text); });
}

/// Without a catalog, names stay as they were written.
Grants grants_of(const RoleConfig& config, Catalog* catalog) {
  const auto spelt = [&](const Setting& table) {
    return catalog == nullptr ? table.value : table_for(table, *catalog).name;
  };
  const auto table_set = [&](const std::vector<Setting>& names) {
    TableSet tables;
    for (const Setting& name : names) {
      if (name.value == "*") {
        tables.all = true;
      } else {
        tables.names.push_back(spelt(name));
      }
    }
    return tables;
  };
  Grants grants{config.role.value, table_set(config.read), table_set(config.insert),
                table_set(config.update), table_set(config.remove)};
  for (const auto& [table, columns] : config.hide) {
    const std::string name = spelt(table);
    for (const Setting& column : columns) {
      grants.hidden[name].push_back(found_for(column, [&](const std::string& text) {
        return catalog == nullptr ? text : catalog->table(name).column(text).name;
      }));
    }
  }
  return grants;
}

void check_reads_what_it_changes(const RoleConfig& config, const Grants& grants, Catalog& catalog) {
  for (const auto* names : {&config.update, &config.remove}) {
    for (const Setting& name : *names) {
      if (name.value == "*" || grants.read.contains(table_for(name, catalog).name)) continue;
      fail_at(name, fmt::format("Add \"{}\" to read as well: the filters of an update or a delete "
                                "show what a table holds.",
                                name.value));
    }
  }
}

}  // namespace

void check_roles(const Config& config, const std::vector<std::string>& databases) {
  const std::vector<Grants> built_in = built_in_roles();
  for (const RoleConfig& each : config.roles) {
    if (std::ranges::find(databases, each.database.value) == databases.end()) {
      fail_at(each.database, fmt::format("There is no database \"{}\".{}", each.database.value,
                                         suggest(each.database.value, databases, "databases")));
    }
    if (std::ranges::find(built_in, each.role.value, &Grants::role) != built_in.end()) {
      fail_at(each.role,
              fmt::format("\"{}\" is a built-in role. Choose another name.", each.role.value));
    }
  }
}

std::optional<Grants> declared_grants(const std::string& role, const Config& config,
                                      const std::string& database) {
  std::vector<std::string> names;
  for (Grants& each : built_in_roles()) {
    if (each.role == role) return std::move(each);
    names.push_back(each.role);
  }
  for (const RoleConfig& each : config.roles) {
    if (each.role.value == role && each.database.value == database) return grants_of(each, nullptr);
    if (std::ranges::count(names, each.role.value) == 0) names.push_back(each.role.value);
  }
  if (std::ranges::count(names, role) > 0) return std::nullopt;
  fail(ErrorKind::invalid, "There is no role \"{}\".{}", role, suggest(role, names, "roles"));
}

Grants resolved_grants(Grants declared, const Config& config, const std::string& database,
                       Engine& engine) {
  for (const RoleConfig& each : config.roles) {
    if (each.database.value != database) continue;
    Catalog& catalog = engine.catalog();
    Grants grants = grants_of(each, &catalog);
    for (TableSet* tables : {&grants.read, &grants.insert, &grants.update, &grants.remove}) {
      tables->cased = engine.traits().cased_names;
    }
    check_reads_what_it_changes(each, grants, catalog);
    if (grants.role == declared.role) declared = std::move(grants);
  }
  return declared;
}

bool may_change_rows(const Grants& grants) {
  return !grants.insert.empty() || !grants.update.empty() || !grants.remove.empty();
}

std::string missing_grant(const Grants& grants, const std::string& table, const Counts& counts) {
  if (counts.inserted > 0 && !grants.insert.contains(table)) return "insert into " + table;
  if (counts.updated > 0 && !grants.update.contains(table)) return "update " + table;
  if (counts.deleted > 0 && !grants.remove.contains(table)) return "delete from " + table;
  return {};
}

}  // namespace rowtalk
