#include "listing.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "render.hpp"

namespace rowtalk {
namespace {

constexpr Seconds kMostTime{1};
constexpr size_t kMostBytes = 8 << 20;

Json entry_of(const Engine& engine, const Table& table, const Column& column) {
  Json entry = {{"name", column.name},
                {"sql", engine.spell_name(column.name)},
                {"type", column.type},
                {"traits", trim(traits_of(engine, table, column))},
                {"key", std::ranges::count(table.primary_key, column.name) > 0}};
  for (const ForeignKey& key : table.foreign_keys) {
    if (std::ranges::count(key.columns, column.name) > 0) entry["parent"] = key.parent;
  }
  return entry;
}

void add_details(Json& entry, const Engine& engine, const Table& table) {
  entry["kind"] = table.kind == Table::Kind::view ? "view"
                  : table.module.empty()          ? "table"
                                                  : table.module + " table";
  for (const Column& column : table.columns)
    entry["columns"].push_back(entry_of(engine, table, column));
  std::vector<std::string> remarks = constraints_of(engine, table);
  for (const std::string& index : table.indexes) remarks.push_back("index " + one_line(index));
  for (const std::string& trigger : table.triggers) remarks.push_back("trigger " + trigger);
  for (const std::string* text : {&table.partitioning, &table.comment, &table.problem}) {
    if (!text->empty()) remarks.push_back(one_line(*text));
  }
  if (!table.row_security.empty()) remarks.push_back("row security: " + table.row_security);
  entry["remarks"] = remarks;
}

}  // namespace

std::string listing_of(Engine& engine, const std::vector<std::string>& names, SchemaIndex* index) {
  std::string tables;
  const Deadline allowance(kMostTime);
  for (const std::string& name : names) {
    Json entry = {{"name", name}, {"sql", engine.spell_table(name)}};
    const bool in_time = !allowance.passed() && tables.size() < kMostBytes;
    if (const Table* table = in_time ? engine.catalog().find(name) : nullptr)
      add_details(entry, engine, *table);
    if (const auto place = index != nullptr ? index->place_of(name) : std::nullopt) {
      if (const Profile* profile = index->fresh_profile(*place)) {
        entry["size"] =
            profile->size.substr(0, profile->size.find(','));  // The rest is about its values.
      }
    }
    tables += (tables.empty() ? "" : ",") + dump(entry);
  }
  return fmt::format(R"({{"dialect":{},"tables":[{}]}})", dump(engine.dialect()), tables);
}

}  // namespace rowtalk
