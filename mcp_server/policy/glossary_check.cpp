#include "policy/glossary_check.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rowtalk {
namespace {

/// A name may have a dot of its own, so the last one divides only if the whole is no table.
GlossaryConfig::Note note_on(const std::string& target, Catalog& catalog) {
  const size_t dot = target.rfind('.');
  if (dot == std::string::npos || catalog.find(target) != nullptr)
    return {catalog.table(target).name};
  const Table& table = catalog.table(target.substr(0, dot));
  return {table.name, table.column(target.substr(dot + 1)).name};
}

}  // namespace

GlossaryConfig checked_glossary(const Config& config, const std::string& name, Engine& engine) {
  const auto found = std::ranges::find_if(config.databases, [&](const DatabaseConfig& each) {
    return equal_ignoring_ascii_case(each.name.value, name);
  });
  if (found == config.databases.end()) return {};
  const DatabaseConfig& database = *found;
  GlossaryConfig glossary = database.glossary;
  for (const auto& [target, text] : database.notes) {
    const auto look_up = [&](const std::string& what) { return note_on(what, engine.catalog()); };
    glossary.notes.emplace_back(found_for(target, look_up)).text = text.value;
  }
  for (const auto& [question, sql] : glossary.examples) {
    found_for(sql, [&](const std::string& text) { return engine.check(text); });
  }
  return glossary;
}

}  // namespace rowtalk
