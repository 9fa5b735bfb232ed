#include "check.hpp"

#include <algorithm>

#include <sqlite3.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "engines/sql_checks.hpp"
#include "engines/tokens.hpp"
#include "explain.hpp"
#include "user_sql.hpp"

namespace rowtalk::sqlite {
namespace {

bool defines(const Token& keyword) { return keyword.is_any({"create", "alter", "drop"}); }

SqlKind kind_of(const Token& keyword, const Cursor& cursor) {
  if (defines(keyword) || keyword.is_any({"analyze", "reindex"})) return SqlKind::schema;
  const bool reads = keyword.is("pragma") || sqlite3_stmt_readonly(cursor.handle()) != 0;
  return reads ? SqlKind::read : SqlKind::write;
}

/// Copies the objects that `sql` names, their indexes and triggers, and whatever those name.
void copy_definitions(const Schema& schema, const std::string& sql, Connection& copy) {
  std::unordered_multimap<std::string, const SchemaObject*> by_name;
  for (const SchemaObject& object : schema.objects()) {
    if (is_reserved(object.name) || schema.shadow_owner(object.name) != nullptr) continue;
    by_name.emplace(ascii_lower(object.name), &object);
    if (object.table != object.name) by_name.emplace(ascii_lower(object.table), &object);
  }
  std::set<const SchemaObject*> involved;  // By address, which is the order of their creation.
  for (std::vector<std::string> waiting = names_in(sql); !waiting.empty();) {
    const auto found = by_name.extract(waiting.back());
    if (found.empty()) {
      waiting.pop_back();
    } else if (involved.insert(found.mapped()).second) {
      std::ranges::move(names_in(found.mapped()->sql), std::back_inserter(waiting));
    }
  }
  for (const SchemaObject* object : involved) {
    try {
      copy.define(object->sql);
    } catch (const SqliteError& error) {
      log::debug(error.what());  // As for a module that is missing; a use of it will say so.
    }
  }
}

/// Runs a definition, but for the query of a CREATE TABLE ... AS, of which it takes the columns.
void define_without_rows(Connection& connection, Cursor& definition) {
  const std::vector<Token> tokens = tokenize(sqlite3_sql(definition.handle()));
  const auto as =
      std::ranges::find_if(tokens, [](const Token& it) { return it.is_any({"as", "("}); });
  const bool from_query = as != tokens.end() && as->is("as") && tokens[0].is("create") &&
                          (tokens[1].is("table") || tokens[2].is("table"));
  if (!from_query) {
    definition.next();
    return;
  }
  const Token& last = tokens.end()[tokens.back().is(";") ? -2 : -1];
  connection
      .prepare(fmt::format("{} SELECT * FROM ({}) LIMIT 0",
                           std::string_view(tokens[0].text.begin(), as->text.end()),
                           std::string_view(as->text.end(), last.text.end())))
      .next();
}

}  // namespace

SqlKind check_script(GuardedConnection& reader, Schema& schema, const std::string& sql) {
  refuse_nul_or_excess(sql, Lexis::sqlite);
  std::optional<GuardedConnection> copy;
  if (std::ranges::any_of(tokenize(sql), defines)) {
    copy.emplace(":memory:", reader.connection.deadline());
    copy_definitions(schema, sql, copy->connection);
  }
  SqlKind kind = SqlKind::read;
  int statements = 0;
  ScriptRunner runner(copy ? *copy : reader, {.change_schema = true});
  try {
    runner.compile(sql, [&](const Token& keyword, Cursor& cursor) {
      kind = std::max(kind, kind_of(keyword, cursor));
      ++statements;
      if (copy && defines(keyword)) define_without_rows(copy->connection, cursor);
    });
  } catch (const SqliteError& error) {
    if (error.kind() != ErrorKind::invalid) throw;
    std::optional<Schema> changed;
    if (copy && missing_table(error).empty()) changed.emplace(copy->connection);
    throw Error(ErrorKind::invalid,
                runner.position() + explain(error, sql, changed ? *changed : schema).what());
  }
  if (kind == SqlKind::read && statements > 1) refuse_several_reads();
  return kind;
}

}  // namespace rowtalk::sqlite
