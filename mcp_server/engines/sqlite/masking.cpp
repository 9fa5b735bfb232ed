#include "masking.hpp"

#include <algorithm>
#include <array>

#include <sqlite3.h>

#include "base/text.hpp"
#include "engines/tokens.hpp"
#include "user_sql.hpp"

namespace rowtalk::sqlite {
namespace {

/// Whether `sql` could read a schema table. They are in every database, the gate too.
bool names_schema_table(std::string_view sql) {
  bool value_is_next = false;
  while (const auto token = next_token(sql)) {
    const bool is_value = value_is_next && token->kind == Token::Kind::string;
    if (!is_value && is_schema_table(token->as_name())) return true;
    // SQLite takes a string for a table's name too, but never after one of these.
    value_is_next = token->is_any({"=", "<", ">", "|", "is", "select", "then", "else"});
  }
  return false;
}

/// The one option of a full-text table that adds a name, or "". Others may name tables that the
/// gate does not have.
std::string language_option(const SchemaObject& table) {
  const std::vector<Token> tokens = tokenize(table.sql);
  for (size_t i = 2; i < tokens.size(); ++i) {
    if (tokens[i - 2].is("languageid") && tokens[i - 1].is("=")) {
      return fmt::format(", languageid={}", tokens[i].text);
    }
  }
  return {};
}

}  // namespace

MaskedReader::MaskedReader(Schema& schema, Visibility& visibility, const std::string& path)
    : schema_(schema),
      visibility_(visibility),
      gate_(":memory:", schema.connection().deadline()),
      reader_(path, schema.connection().deadline()) {
  // The rest, such as dbstat and sqlite_stmt, describe the file or the connection.
  auto harmless =
      std::to_array<const char*>({"json_each", "json_tree", "jsonb_each", "jsonb_tree", "fts3",
                                  "fts4", "fts5", "rtree", "rtree_i32", nullptr});
  sqlite3_drop_modules(gate_.connection.handle(), harmless.data());
  reader_.connection.run("PRAGMA query_only = ON");
}

void MaskedReader::mask(const std::string& name) {
  Names reached = {name};
  for (std::vector<std::string> waiting = {name}; !waiting.empty();) {
    const std::string next = std::move(waiting.back());
    waiting.pop_back();
    put_view_before(next);
    const SchemaObject* view = schema_.object("view", next);
    if (view == nullptr || !visibility_.secrets().ranked().contains(next)) continue;
    for (const std::string& source : sources_of(*view)) {
      if (reached.insert(source).second) waiting.push_back(source);
    }
  }
}

void MaskedReader::put_view_before(const std::string& name) {
  const Secrets& secrets = visibility_.secrets();
  const bool is_ranked = secrets.ranked().contains(name);
  if (!is_ranked && !secrets.hidden().contains(name)) return;
  const Table& table = *schema_.find(name);
  if (table.columns.empty()) return;
  std::vector<std::string> shown = table.column_names();
  std::erase_if(shown, [&](const std::string& column) { return secrets.is_hidden(name, column); });

  std::string with;
  std::string source = in_main(name);
  if (is_ranked && table.kind == Table::Kind::view) {
    // A view in `main` would read the real tables. Its copy reads the views in front of them.
    source = "rowtalk_copy";
    with = fmt::format("WITH {}({}) AS ({})", source, quote_names(table.column_names()),
                       select_of(*schema_.object("view", name)));
  } else if (is_ranked) {
    source += in_stored_order(name);
  }
  reader_.connection.run(fmt::format(
      "PRAGMA query_only = OFF; CREATE TEMP VIEW IF NOT EXISTS {} AS {} SELECT {} FROM {};"
      "PRAGMA query_only = ON",
      quote_name(table.name), with, shown.empty() ? "NULL" : quote_names(shown), source));
}

std::string MaskedReader::in_stored_order(const std::string& table) {
  if (!schema_.layout(table)->without_rowid) return " NOT INDEXED";
  // Here SQLite would ignore NOT INDEXED.
  Cursor key = schema_.connection().prepare(fmt::format(
      "SELECT name FROM pragma_index_list({}) WHERE origin = 'pk'", enclose(table, '\'')));
  key.next();
  return " INDEXED BY " + quote_name(key.text(0));
}

void MaskedReader::admit(const Table& table) {
  const std::string name = quote_name(table.name);
  const std::string columns = quote_names(table.column_names());
  std::string sql = fmt::format("CREATE TEMP TABLE {}({})", name, columns);
  if (!table.hidden_columns.empty() || table.kind == Table::Kind::view) {
    // It is read through a view, whose rowid some builds of SQLite would give as NULL.
    sql = fmt::format("CREATE TEMP TABLE {}({}, PRIMARY KEY({})) WITHOUT ROWID", name, columns,
                      quote_name(table.columns[0].name));
  } else if (table.module.starts_with("fts") && table.module.size() == 4) {
    sql = fmt::format("CREATE VIRTUAL TABLE temp.{} USING {}({}{})", name, table.module, columns,
                      language_option(*schema_.object("table", table.name)));
  }
  gate_.connection.prepare(sql).next();
}

void MaskedReader::read(const Statement& statement, RowSink* rows) {
  const std::vector<std::string> names = names_in(statement.sql);
  if (names_schema_table(statement.sql) || (!names.empty() && names[0] == "explain")) {
    fail(ErrorKind::denied, "This role may not use EXPLAIN or sqlite_schema. Use describe_schema.");
  }
  for (const std::string& name : names) {
    // The gate has shadow tables of its own, once it has a full-text table.
    if (schema_.shadow_owner(name) != nullptr) visibility_.deny_if_withheld(name);
    const Table* table = visibility_.find(name);
    if (table == nullptr || !table->readable || admitted_.contains(name)) continue;
    mask(name);
    admit(*table);
    admitted_.insert(name);
  }
  run_read(gate_, statement, false, nullptr);
  run_read(reader_, statement, false, rows);
}

}  // namespace rowtalk::sqlite
