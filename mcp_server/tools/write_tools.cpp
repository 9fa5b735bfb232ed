#include <algorithm>
#include <map>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "change_call.hpp"
#include "filters.hpp"
#include "json_values.hpp"
#include "policy/roles.hpp"

namespace rowtalk {
namespace {

using Type = Parameter::Type;

constexpr size_t kMaxRecords = 100'000;

/// The table to write to, if the role may do to it what `action` counts.
const Table& target(const Invocation& in, const Counts& action) {
  const Table& table = usable_table(in, action.inserted == 0);
  const Grants& grants = in.context.grants;
  if (const std::string missing = missing_grant(grants, table.name, action); !missing.empty()) {
    fail(ErrorKind::denied, "The role \"{}\" may not {}.", grants.role, missing);
  }
  return table;
}

/// The columns that an object of values names, in its order.
std::vector<std::string> columns_set_by(const Json& values, const Table& table) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const auto& [name, value] : values.items()) {
    const Column& column = table.column(name);
    if (column.generated) {
      fail(ErrorKind::invalid, "{}.{} is generated, and cannot be set. Leave it out.", table.name,
           column.name);
    }
    if (std::ranges::find(names, column.name) != names.end()) {
      fail(ErrorKind::invalid, "The column {} is given twice. Give it once.", column.name);
    }
    names.push_back(column.name);
  }
  return names;
}

/// The columns, as SQL, for each list of keys. To match a list takes the square of its length.
using ColumnLists = std::map<std::vector<std::string_view>, std::string>;

const std::string& column_list(const Json& record, const Table& table, ColumnLists& known) {
  std::vector<std::string_view> keys;
  keys.reserve(record.size());
  for (auto each = record.begin(); each != record.end(); ++each) keys.emplace_back(each.key());
  std::string& list = known[std::move(keys)];
  if (list.empty()) list = quote_names(columns_set_by(record, table));
  return list;
}

SqlBuilder insert_of(const Json& record, const Table& table, const Traits& traits,
                     ColumnLists& known) {
  SqlBuilder insert;
  insert.sql("INSERT INTO ").sql(table.sql_name());
  if (record.empty()) return std::move(insert.sql(" DEFAULT VALUES"));
  std::string_view joint = ") VALUES (";
  insert.sql(" (").sql(column_list(record, table, known));
  for (const auto& [name, value] : record.items()) {
    insert.sql(std::exchange(joint, ", ")).value(decode_value(value, name, traits));
  }
  return std::move(insert.sql(")"));
}

Draft draft_create(const Invocation& in) {
  const Table& table = target(in, {.inserted = 1});
  const Json& records = in.arguments.json("records");
  if (records.empty() || records.size() > kMaxRecords) {
    fail(ErrorKind::invalid, "\"records\" must have from 1 to {} objects.", kMaxRecords);
  }
  Write write;
  std::vector<std::string> shown;
  ColumnLists known;
  for (const Json& record : records) {
    SqlBuilder insert = insert_of(record, table, in.context.engine.traits(), known);
    shown.push_back(insert.shown());
    write.statements.push_back(std::move(insert.statement()));
  }
  return {join(shown, ";\n"), std::move(write)};
}

mcp::Outcome create_records(const Invocation& in) {
  auto [shown, write] = draft_create(in);
  // RETURNING does not show what triggers then make of a row, so where rows have a key it returns
  // only that, and the rows are read back by it.
  if (const Table& table = usable_table(in, false); table.readable) {
    const std::string columns = quote_names(table.column_names());
    const std::string returning =
        " RETURNING " + (table.row_key.empty() ? columns : quote_names(table.row_key));
    for (Statement& statement : write.statements) statement.sql += returning;
    if (!table.row_key.empty()) {
      write.read_back =
          fmt::format("SELECT {} FROM {} WHERE ({}) = ({})", columns, table.sql_name(),
                      quote_names(table.row_key),
                      join(std::vector<std::string>(table.row_key.size(), "?"), ", "));
    }
  }
  return propose_change(in, std::move(shown), std::move(write));
}

Draft draft_filtered(const Invocation& in, SqlBuilder& builder, const Table& table) {
  const Json& filters = in.arguments.json("filters");
  if (filters.empty()) {
    fail(ErrorKind::invalid, "\"filters\" is empty, which would match every row. Say which rows.");
  }
  append_filters(builder, filters, table, in.context.engine);
  return {builder.shown(), Write{{std::move(builder.statement())}}};
}

Draft draft_update(const Invocation& in) {
  const Table& table = target(in, {.updated = 1});
  const Json& values = in.arguments.json("values");
  if (values.empty()) fail(ErrorKind::invalid, "\"values\" is empty. Say what to set.");
  SqlBuilder update;
  update.sql("UPDATE ").sql(table.sql_name());
  std::string_view joint = " SET ";
  for (auto value = values.begin(); const std::string& column : columns_set_by(values, table)) {
    update.sql(std::exchange(joint, ", ")).sql(quote_name(column)).sql(" = ");
    update.value(decode_value(*value++, column, in.context.engine.traits()));
  }
  return draft_filtered(in, update, table);
}

Draft draft_delete(const Invocation& in) {
  const Table& table = target(in, {.deleted = 1});
  SqlBuilder remove;
  return draft_filtered(in, remove.sql("DELETE FROM ").sql(table.sql_name()), table);
}

Draft draft_execute(const Invocation& in) {
  Statement statement = statement_of(in.arguments, in.context.engine);
  std::string shown = statement.sql;
  if (!statement.params.empty()) shown += "\n-- params: " + dump(in.arguments.json("params"));
  return {std::move(shown), Write{{std::move(statement)}}};
}

template <Draft (*draft)(const Invocation&)>
mcp::Outcome propose(const Invocation& in) {
  auto [shown, write] = draft(in);
  return propose_change(in, std::move(shown), std::move(write));
}

}  // namespace

std::vector<ToolSpec> write_tools() {
  constexpr Parameter kFilters = {
      "filters", Type::object, R"(Which rows, as in read_records: {"id":7})", Parameter::kRequired};
  return {
      {"create_records",
       "Create records",
       "Insert rows into a table, all or none, and get them back as stored.",
       ToolSpec::Impact::adds,
       {kTable,
        {"records", Type::objects, R"(E.g. [{"name":"Ada","age":36}]. Leave out automatic ids)",
         Parameter::kRequired},
        kDryRun},
       [](const Grants& grants) { return !grants.insert.empty(); },
       create_records,
       draft_create},
      {"update_records",
       "Update records",
       "Set columns to fixed values in the rows that match filters.",
       ToolSpec::Impact::alters,
       {kTable,
        kFilters,
        {"values", Type::object, R"(New values by column: {"age":31})", Parameter::kRequired},
        kDryRun},
       [](const Grants& grants) { return !grants.update.empty(); },
       propose<draft_update>,
       draft_update},
      {"delete_records",
       "Delete records",
       "Delete the rows that match filters.",
       ToolSpec::Impact::alters,
       {kTable, kFilters, kDryRun},
       [](const Grants& grants) { return !grants.remove.empty(); },
       propose<draft_delete>,
       draft_delete},
      {"execute",
       "Execute SQL",
       "Run SQL that changes data or the schema: one or more statements, all or nothing.",
       ToolSpec::Impact::alters,
       {kSql, kParams, kDryRun},
       [](const Grants& grants) { return grants.write_sql; },
       propose<draft_execute>,
       draft_execute},
  };
}

}  // namespace rowtalk
