#include "visibility.hpp"

#include <algorithm>

#include <sqlite3.h>

#include "base/text.hpp"

namespace rowtalk::sqlite {

std::vector<std::string> Visibility::hidden_in(const Table& table) const {
  const auto found = secrets_.hidden().find(ascii_lower(table.name));
  if (found == secrets_.hidden().end()) return {};
  return {found->second.begin(), found->second.end()};
}

std::string Visibility::why_withheld(const Table& table) const {
  const Secrets::Cause* cause = secrets_.withheld(table.name);
  if (cause == nullptr) return {};
  if (cause->object == nullptr) return kCouldShowHidden;
  const std::string source =
      grants().read.contains(cause->source) ? cause->source : "another table";
  if (cause->object->type != "trigger") {
    return fmt::format("this {} could show what is hidden in {}",
                       table.kind == Table::Kind::view ? "view" : "virtual table", source);
  }
  return fmt::format(
      "the trigger {} could fill it with what is hidden in {}{}", cause->object->name, source,
      table.kind == Table::Kind::table
          ? fmt::format(". To allow it, name {} in the role's `read` in the config file",
                        table.name)
          : "");
}

bool Visibility::is_internal(const Table& table) const {
  return is_reserved(table.name) || schema_.shadow_owner(table.name) != nullptr;
}

bool Visibility::may_show(const SqliteError& error) const {
  const std::string& said = error.said();
  switch (error.code()) {
    case SQLITE_MISMATCH:
      return true;
    case SQLITE_CONSTRAINT_TRIGGER:  // Fixed text, if the schema has it verbatim.
      return std::ranges::any_of(schema_.objects(), [&](const SchemaObject& object) {
        return object.sql.find(enclose(said, '\'')) != std::string::npos;
      });
    case SQLITE_CONSTRAINT_CHECK:  // The message is its text, without the table's name.
      return std::ranges::none_of(secrets_.hidden(), [&](const auto& each) {
        return schema_.object("table", each.first) && secrets_.mentions_hidden(each.first, said);
      });
    default:  // Any error but a constraint's could quote a value.
      return (error.code() & 0xff) == SQLITE_CONSTRAINT && !names_hidden_column(said);
  }
}

/// A constraint's message ends in `table.column, ...`, unquoted, or in `index 'name'`.
bool Visibility::names_hidden_column(const std::string& message) const {
  const std::string list = ascii_lower(message) + ',';
  for (const auto& [table, columns] : secrets_.hidden()) {
    for (const std::string& column : columns) {
      if (list.find(fmt::format(" {}.{},", table, column)) != std::string::npos) return true;
    }
  }
  return std::ranges::any_of(schema_.objects(), [&](const SchemaObject& object) {
    return object.type == "index" && message.ends_with(enclose(object.name, '\'')) &&
           secrets_.mentions_hidden(object.table, object.sql);
  });
}

}  // namespace rowtalk::sqlite
