#include "tool_spec.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "tools/database.hpp"

namespace rowtalk {

std::string obstacle(const ToolSpec& spec, const Database& database) {
  const Grants& grants = database.declared_grants();
  const Driver& driver = *database.source().driver;
  if (spec.impact != ToolSpec::Impact::reads && !driver.writes) {
    return fmt::format("\"{}\" is a {} database, which Rowtalk only reads.", database.source().name,
                       driver.name);
  }
  if (!spec.offered_to(grants)) {
    return fmt::format("The role \"{}\" may not use {}.", grants.role, spec.name);
  }
  const auto is_sql = [](const Parameter& each) {
    return std::string_view(each.name) == kSql.name;
  };
  if (driver.confines_sql || grants.reads_everything() ||
      std::ranges::none_of(spec.parameters, is_sql)) {
    return {};
  }
  return fmt::format(
      "The role \"{}\" may not read everything, and so may not send SQL to a {} database. Use "
      "read_records.",
      grants.role, driver.name);
}

const Table& usable_table(const Invocation& in, bool must_be_readable) {
  Catalog& catalog = in.context.engine.catalog();
  const Table& table = catalog.table(in.arguments.text("table"));
  if (must_be_readable && !table.readable) catalog.deny_if_withheld(table.name);
  if (!table.problem.empty()) {
    fail(ErrorKind::failed, "{} cannot be used until its definition is repaired: {}.", table.name,
         table.problem);
  }
  return table;
}

std::optional<int64_t> meta_count(const mcp::Call& call, const char* key) {
  if (member(call.meta, key).is_null()) return std::nullopt;
  const std::optional<int64_t> count = integer_member(call.meta, key);
  if (count >= 0) return count;
  fail(ErrorKind::invalid, "_meta[\"{}\"] must be a whole number, zero or more.", key);
}

}  // namespace rowtalk
