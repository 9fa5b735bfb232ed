#include "explain.hpp"

#include <algorithm>

#include <sqlite3.h>

#include "base/nearest.hpp"
#include "base/text.hpp"
#include "engines/advice.hpp"
#include "engines/tokens.hpp"

namespace rowtalk::sqlite {
namespace {

/// What follows `marker` in the message, less any qualifier and newer SQLite's own advice.
std::string name_after(std::string_view said, std::string_view marker) {
  const size_t found = said.find(marker);
  if (found == std::string_view::npos) return {};
  std::string_view name = said.substr(found + marker.size());
  if (const size_t advice = name.find("\" - should this be"); advice != std::string_view::npos) {
    name = name.substr(1, advice - 1);
  }
  return std::string(name.substr(name.rfind('.') + 1));
}

std::string foreign_key_advice(Catalog& catalog, const std::set<std::string>& written) {
  constexpr size_t kMostShown = 8;
  std::vector<std::string> keys;
  for (const std::string& name : catalog.names()) {
    for (const ForeignKey& key : catalog.find(name)->foreign_keys) {
      if (!written.contains(ascii_lower(name)) && !written.contains(ascii_lower(key.parent)))
        continue;
      if (keys.size() == kMostShown) break;
      keys.push_back(fmt::format("{}({}) -> {}({})", name, join(key.columns, ", "), key.parent,
                                 join(key.parent_columns, ", ")));
    }
  }
  return kForeignKeyAdvice +
         (keys.empty() ? "" : fmt::format(" The keys involved: {}.", join(keys, "; ")));
}

/// Only some builds of SQLite take these.
bool is_limited_write(std::string_view said, std::string_view sql) {
  const std::string lower = ascii_lower(said);
  return (lower.starts_with(R"(near "limit")") || lower.starts_with(R"(near "order")")) &&
         std::ranges::any_of(tokenize(sql),
                             [](const Token& it) { return it.is_any({"update", "delete"}); });
}

}  // namespace

std::string missing_table(const SqliteError& error) {
  return name_after(error.said(), "no such table: ");
}

Error explain(const SqliteError& error, std::string_view sql, Catalog& catalog,
              const std::set<std::string>& written) {
  const std::string& said = error.said();
  std::string advice;
  std::string column = name_after(said, "no such column: ");
  if (column.empty()) column = name_after(said, "has no column named ");
  if (const size_t end = said.rfind(" - column not present"); end != std::string::npos) {
    column = name_after(said.substr(0, end), "cannot join using column ");
  }
  if (const std::string table = missing_table(error); !table.empty()) {
    catalog.deny_if_withheld(table);
    if (catalog.find(table) == nullptr) {
      advice = suggest(table, catalog.names(), "tables");
    } else if (said.find('.') != std::string::npos) {
      advice = " Name it without a prefix.";
    }
  } else if (!column.empty()) {
    advice = column_advice(column, sql, catalog, Lexis::sqlite);
  } else if (said.starts_with("FOREIGN KEY constraint failed")) {
    advice = foreign_key_advice(catalog, written);
  } else if (error.code() == SQLITE_CONSTRAINT_UNIQUE ||
             error.code() == SQLITE_CONSTRAINT_PRIMARYKEY) {
    advice = kUniqueAdvice;
  } else if (error.code() == SQLITE_MISMATCH) {
    advice = " An INTEGER PRIMARY KEY takes only whole numbers, as do LIMIT and OFFSET.";
  } else if (said == "constraint failed") {  // All that ALTER TABLE says.
    advice = " Existing rows break the constraint. Find and correct them first.";
  } else if (is_limited_write(said, sql)) {
    advice =
        " UPDATE and DELETE take no ORDER BY or LIMIT. Use WHERE id IN (SELECT id ... LIMIT n).";
  } else if (said.starts_with("no such function")) {
    advice = fmt::format(" This is SQLite {}.", sqlite3_libversion());
  }
  return {error.kind(), error.what() + advice};
}

}  // namespace rowtalk::sqlite
