#include "explain.hpp"

#include <algorithm>

#include "base/nearest.hpp"
#include "base/text.hpp"
#include "engines/advice.hpp"

namespace rowtalk::postgres {
namespace {

std::string sentence(std::string_view text) {
  if (text.empty()) return {};
  return ' ' + printable(abbreviate(text, 400)) +
         (text.ends_with('.') || text.ends_with('?') ? "" : ".");
}

/// The name in `column "x" does not exist`, or in `column t.x does not exist`.
std::string missing_name(std::string_view said) {
  said = said.substr(0, std::min(said.find(" of relation "), said.rfind(" does not exist")));
  const size_t quote = said.find('"');
  if (quote != std::string_view::npos)
    return std::string(said.substr(quote + 1, said.rfind('"') - quote - 1));
  return std::string(said.substr(said.find_last_of(". ") + 1));
}

std::string table_advice(const std::string& missing, Session& session) {
  Catalog& catalog = session.catalog();
  const Schema& schema = session.schema();
  const std::string bare = fold_case(missing.substr(missing.rfind('.') + 1));
  std::vector<std::string> spellings;
  for (const std::string& name : catalog.names()) {
    const Relation& relation = *schema.relation(name);
    if (fold_case(relation.name) == bare) spellings.push_back(schema.spell(relation));
  }
  if (spellings.empty()) return suggest(missing, catalog.names(), "tables");
  return fmt::format(" Write it as {}.", abbreviate(join(spellings, " or "), 400));
}

std::string missing_column_advice(const ServerError& error, std::string_view sql,
                                  Session& session) {
  const std::string missing = missing_name(error.said);
  for (const Table* table : tables_in_sql(sql, session.catalog(), Lexis::postgres)) {
    for (const Column& column : table->columns) {
      if (column.name == missing || fold_case(column.name) != fold_case(missing)) continue;
      return fmt::format(" Write it as {}: PostgreSQL takes a name without quotes as lower case.",
                         session.schema().spell(column.name));
    }
  }
  return column_advice(missing, sql, session.catalog(), Lexis::postgres);
}

/// For `invalid input value for enum mood: "glad"`.
std::string enum_advice(const std::string& said, std::string_view sql, Catalog& catalog) {
  for (const Table* table : tables_in_sql(sql, catalog, Lexis::postgres)) {
    for (const Column& column : table->columns) {
      const std::string type = column.type.substr(0, column.type.find('['));
      const size_t found = said.find(" enum " + type + ": ");
      if (found == std::string::npos) continue;
      return suggest(missing_name(std::string_view(said).substr(said.find(": ", found))),
                     column.labels, "values");
    }
  }
  return {};
}

std::string advice_for(const ServerError& error, std::string_view sql, Session& session) {
  const std::string& code = error.sqlstate;
  const bool is_missing = error.said.ends_with("does not exist");
  if (code == "42P01" && is_missing) return table_advice(missing_name(error.said), session);
  if (code == "42703" && is_missing) return missing_column_advice(error, sql, session);
  if (code == "22P02") return enum_advice(error.said, sql, session.catalog());
  if (code == "23505") return kUniqueAdvice;
  if (code == "23503") return kForeignKeyAdvice;
  if (code == "42883")
    return fmt::format(" This is PostgreSQL {}.", session.connection().version_text());
  if (code == "42501") return " The account in the URL lacks that privilege.";
  if (code == "25006" && session.connection().is_replica())
    return " This is a read replica: changes go to its primary.";
  if (code == "42P18") return " Give the mark a type, as in ?::text.";
  return {};
}

/// Whether the primary message can be seen to quote nothing but the role's own values and names.
bool may_show(const ServerError& error, Session& session) {
  const std::string& code = error.sqlstate;
  const bool is_about_param = error.context.find("portal parameter $") != std::string::npos &&
                              error.context.find("function") == std::string::npos;
  if (is_about_param) return true;
  if (!error.context.empty()) return false;  // It comes from within a trigger or a function.
  if (!code.starts_with("23")) {
    return code == "22001" ||
           has_name({"25006", "42501", "42804", "42883", "428C9", "55000"}, code);
  }
  const Relation* relation = session.schema().relation(error.schema, error.table);
  const Table* seen = relation == nullptr ? nullptr : session.catalog().find(relation->table.name);
  // The names of constraints are mostly made from those of their columns.
  const std::string names = ascii_lower(error.column + ' ' + error.constraint);
  return seen != nullptr &&
         std::ranges::none_of(seen->hidden_columns, [&](const std::string& each) {
           return names.find(ascii_lower(each)) != std::string::npos;
         });
}

}  // namespace

Error explain(const ServerError& error, std::string_view sql, Session& session) {
  const bool sees_all = session.grants().reads_everything();
  const bool is_in_the_way =
      error.sqlstate == "55P03" || error.sqlstate == "57014" || error.sqlstate.starts_with("40");
  if (is_in_the_way && (sees_all || error.context.find("RAISE") == std::string::npos))
    return {error.kind(), error.what()};
  if (!sees_all && !may_show(error, session)) {
    return {error.kind(),
            fmt::format("The database rejected this (SQLSTATE {}). Its message is withheld from "
                        "this role, since it could show hidden data.{}",
                        error.sqlstate,
                        error.sqlstate.starts_with("23") ? advice_for(error, sql, session) : "")};
  }
  const std::string advice = advice_for(error, sql, session);
  if (!sees_all) return {error.kind(), error.what() + advice};
  const bool is_advised = error.sqlstate == "42703" && !advice.empty();
  return {error.kind(), error.what() + sentence(error.detail) +
                            (is_advised ? "" : sentence(error.hint)) + advice};
}

}  // namespace rowtalk::postgres
