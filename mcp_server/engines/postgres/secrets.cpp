#include "secrets.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "engines/granted_catalog.hpp"

namespace rowtalk::postgres {
namespace {

/// Dependencies leave out whole rows and PostgreSQL's own tables (pg_stats has stored values), so
/// the rule's own tree is searched for those.
constexpr const char* kViewsSql = R"(
SELECT r.ev_class, r.ev_action::text LIKE '%:varattno 0 %',
  EXISTS (SELECT FROM regexp_matches(r.ev_action::text, ':relid (\d+)', 'g') m WHERE m[1]::int8 < 16384)
  OR EXISTS (SELECT FROM pg_depend d LEFT JOIN pg_operator o ON d.refclassid = 2617 AND o.oid = d.refobjid
    JOIN pg_proc p ON p.oid = CASE d.refclassid WHEN 1255 THEN d.refobjid ELSE o.oprcode END
    WHERE d.classid = 2618 AND d.objid = r.oid AND p.prolang <> 13 AND (p.prolang <> 12 OR p.prokind = 'a'))
  OR pg_get_viewdef(r.ev_class) ~ '_to_xml|ts_stat|crosstab|connectby|dblink|xpath_table'
FROM pg_rewrite r WHERE r.ev_class >= 16384 AND r.ev_type = '1')";

constexpr const char* kViewColumnsSql = R"(
SELECT r.ev_class, d.refobjid, a.attname
FROM pg_rewrite r JOIN pg_depend d ON d.classid = 2618 AND d.objid = r.oid AND d.refclassid = 1259
  LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
WHERE r.ev_class >= 16384 AND r.ev_type = '1' AND d.refobjid <> r.ev_class)";

constexpr const char* kFunctionsSql = R"(
SELECT proname, CASE prosrc WHEN '' THEN pg_get_functiondef(oid) ELSE prosrc END
FROM pg_proc WHERE oid >= 16384 AND prokind <> 'a' AND prolang NOT IN (12, 13))";

/// Of a trigger, only what follows the events: `UPDATE OF salary` does not draw on the salary.
constexpr const char* kTriggersSql = R"(
SELECT tgrelid, substring(pg_get_triggerdef(oid) FROM ' ((?:REFERENCING|FOR EACH) .*)'),
  EXISTS (SELECT FROM pg_proc p WHERE p.oid = tgfoid AND prolang IN (12, 13))
FROM pg_trigger WHERE NOT tgisinternal
UNION ALL SELECT ev_class, substring(pg_get_ruledef(oid) FROM ' ((?:WHERE|DO) .*)'), false FROM pg_rewrite
WHERE ev_class >= 16384 AND ev_type <> '1')";

/// The place of the last part of the name that starts at `tokens[i]`.
size_t end_of_name(const std::vector<Token>& tokens, size_t i) {
  if (token_at(tokens, i).is("only")) ++i;
  while (token_at(tokens, i + 1).is(".")) i += 2;
  return i;
}

/// Whether the code runs SQL that it puts together. Every trigger's definition has an EXECUTE too.
bool makes_sql(const std::vector<Token>& tokens) {
  return std::ranges::adjacent_find(tokens, [](const Token& token, const Token& next) {
           return token.is("execute") && !next.is("function");
         }) != tokens.end();
}

}  // namespace

Secrets::Secrets(Connection& connection, Schema& schema, const Grants& grants)
    : schema_(schema), grants_(grants) {
  if (grants.hidden.empty()) return;
  for (const auto& [name, columns] : grants.hidden) {
    const Table& table = table_with_hidden(schema, name, columns, grants);
    for (const std::string& column : columns) hide(*schema.relation(table.name), column);
  }
  load(connection);
  while (std::exchange(has_changed_, false)) {
    for (const Relation& relation : schema.relations()) follow(relation);
    for (const Trigger& trigger : triggers_) follow(trigger);
  }
}

std::vector<std::string> Secrets::hidden_in(Oid table) const {
  const auto found = hidden_.find(table);
  return found == hidden_.end() ? std::vector<std::string>() : found->second;
}

void Secrets::load(Connection& connection) {
  const std::vector<Result> results = connection.fetch(
      {{"SET LOCAL jit = off"}, {kViewsSql}, {kViewColumnsSql}, {kFunctionsSql}, {kTriggersSql}});
  const Result& views = results[1];
  for (int row = 0; row < views.rows(); ++row) {
    views_[views.oid(row, 0)] = {{}, views.flag(row, 1), views.flag(row, 2)};
  }
  const Result& columns = results[2];
  for (int row = 0; row < columns.rows(); ++row) {
    views_[columns.oid(row, 0)].columns.emplace(columns.oid(row, 1), columns.text(row, 2));
  }
  const Result& functions = results[3];
  for (int row = 0; row < functions.rows(); ++row) {
    functions_.emplace(ascii_lower(functions.text(row, 0)), functions.text(row, 1));
  }
  for (const Relation& each : schema_.relations()) by_name_.emplace(ascii_lower(each.name), &each);
  const Result& triggers = results[4];
  for (int row = 0; row < triggers.rows(); ++row) {
    const Relation* table = schema_.relation(triggers.oid(row, 0));
    if (table == nullptr) continue;
    std::set<std::string> called;
    add_tokens(triggers_.emplace_back(table, triggers.flag(row, 2)).tokens,
               texts_.emplace_back(triggers.text(row, 1)), called);
  }
}

/// Strings count as code too, since they may be run.
void Secrets::add_tokens(std::vector<Token>& tokens, std::string_view code,
                         std::set<std::string>& called) {
  const std::vector<Token> own = tokenize(code, Lexis::postgres);
  tokens.insert(tokens.end(), own.begin(), own.end());
  tokens.push_back({Token::Kind::symbol, ";"});
  for (size_t i = 0; i < own.size(); ++i) {
    if (own[i].kind == Token::Kind::string) {
      add_tokens(tokens, texts_.emplace_back(own[i].unquoted()), called);
    } else if (token_at(own, i + 1).is("(") && called.insert(own[i].as_name()).second) {
      const auto [first, last] = functions_.equal_range(own[i].as_name());
      for (auto each = first; each != last; ++each) add_tokens(tokens, each->second, called);
    }
  }
}

void Secrets::follow(const Relation& relation) {
  const Table& table = relation.table;
  for (const Column& column : table.columns) {
    if (!column.generated || !hidden_.contains(relation.oid)) continue;
    for (const std::string& name : names_in(column.default_sql, Lexis::postgres)) {
      if (is_hidden(relation.oid, name)) hide(relation, column.name);
    }
  }
  for (const ForeignKey& key : table.foreign_keys) {
    const Oid parent = schema_.relation(key.parent)->oid;
    for (size_t i = 0; i < key.columns.size(); ++i) {
      if (is_hidden(parent, key.parent_columns[i])) hide(relation, key.columns[i]);
    }
  }
  // A parent shows its children's rows, and a child holds its parent's.
  for (const Oid oid : relation.parents) {
    const Relation* parent = schema_.relation(oid);
    if (parent == nullptr) continue;
    for (const auto& [from, to] : {std::pair(parent, &relation), std::pair(&relation, parent)}) {
      if (withheld_.contains(from->oid)) withhold(*to);
      if (!hidden_.contains(from->oid)) continue;
      for (const Column& column : to->table.columns) {
        if (is_hidden(from->oid, column.name)) hide(*to, column.name);
      }
    }
  }
  if (table.kind != Table::Kind::view) return;
  const auto view = views_.find(relation.oid);
  if (view == views_.end() || shows_secret(view->second)) withhold(relation);
}

bool Secrets::shows_secret(const View& view) const {
  return view.is_opaque || std::ranges::any_of(view.columns, [&](const auto& read) {
           return withheld_.contains(read.first) || is_hidden(read.first, read.second) ||
                  (view.reads_whole_rows && has_secret(read.first));
         });
}

bool Secrets::draws_on_secret(const Trigger& trigger) const {
  const std::vector<Token>& tokens = trigger.tokens;
  const Oid own = trigger.table->oid;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const bool is_whole_row = tokens[i].is_any({"new", "old"}) &&
                              !token_at(tokens, i - 1).is("return") &&
                              (!token_at(tokens, i + 1).is(".") || token_at(tokens, i + 2).is("*"));
    if ((is_whole_row && has_secret(own)) || is_hidden(own, tokens[i].unquoted())) return true;
    if (tokens[i].is_any({"new", "old"}) && withheld_.contains(own)) return true;
    // Another table's row can be read under any alias, so to read the table at all counts.
    if (!tokens[i].is_any({"from", "join", "using", ","})) continue;
    const auto [first, last] =
        by_name_.equal_range(token_at(tokens, end_of_name(tokens, i + 1)).as_name());
    if (std::any_of(first, last, [&](const auto& each) { return has_secret(each.second->oid); }))
      return true;
  }
  return false;
}

void Secrets::follow(const Trigger& trigger) {
  if (trigger.is_compiled && has_secret(trigger.table->oid)) withhold_likely_targets(trigger);
  if (!draws_on_secret(trigger)) return;
  if (makes_sql(trigger.tokens)) withhold_likely_targets(trigger);
  const std::vector<Token>& tokens = trigger.tokens;
  const auto at = [&](size_t i) -> const Token& { return token_at(tokens, i); };
  const auto hide_named = [&](const Relation& relation, const Token& token) {
    for (const Column& column : relation.table.columns) {
      if (equal_ignoring_ascii_case(column.name, token.unquoted())) hide(relation, column.name);
    }
  };
  bool is_into = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (at(i).is_any({"into", "from", ";"})) is_into = at(i).is("into") && !at(i - 1).is("insert");
    const bool is_assigned = is_into || at(i - 1).is_any({";", "begin", "then", "else", "loop"});
    if (is_assigned && at(i).is("new") && at(i + 1).is(".")) hide_named(*trigger.table, at(i + 2));
    // The first argument of a trigger in C, such as tsvector_update_trigger, is what it sets.
    if (at(i).is("execute") && at(i + 1).is("function"))
      hide_named(*trigger.table, at(end_of_name(tokens, i + 2) + 2));

    if (!at(i).is_any({"into", "update"})) continue;
    const size_t name = end_of_name(tokens, i + 1);
    const auto [first, last] = by_name_.equal_range(at(name).as_name());
    for (auto each = first; each != last; ++each) {
      const Relation& written = *each->second;
      if (!grants_.hidden.contains(written.table.name) || at(i).is("into")) withhold(written);
      if (!grants_.hidden.contains(written.table.name)) continue;
      for (size_t j = name; j < tokens.size() && !at(j).is_any({";", "where"}); ++j) {
        if (at(j + 1).is("=")) hide_named(written, at(j));
      }
    }
  }
}

/// For a trigger whose SQL is not there to read. It is told where to write in its arguments, or it
/// makes the name from its own table's: `staff_history`, `audit.staff`.
void Secrets::withhold_likely_targets(const Trigger& trigger) {
  const Relation& own = *trigger.table;
  const std::string own_name = ascii_lower(own.name);
  std::set<std::string> words;
  for (const Token& token : trigger.tokens) words.insert(ascii_lower(token.unquoted()));
  for (const auto& [name, other] : by_name_) {
    const bool is_kin =
        other == &own || !other->parents.empty() || std::ranges::count(own.parents, other->oid) > 0;
    if (is_kin || other->table.kind != Table::Kind::table) continue;
    if (words.contains(name) ||
        (!trigger.is_compiled && name.find(own_name) != std::string::npos)) {
      withhold(*other);
    }
  }
}

bool Secrets::is_hidden(Oid table, const std::string& column) const {
  const auto found = hidden_.find(table);
  return found != hidden_.end() && has_name(found->second, column);
}

void Secrets::hide(const Relation& relation, const std::string& column) {
  if (is_hidden(relation.oid, column) || !has_name(relation.table.column_names(), column)) return;
  hidden_[relation.oid].push_back(column);
  has_changed_ = true;
}

/// To name a table in `read` is to vouch for what triggers put in it.
void Secrets::withhold(const Relation& relation) {
  const Table& table = relation.table;
  if (table.kind == Table::Kind::table && std::ranges::count(grants_.read.names, table.name) > 0)
    return;
  has_changed_ |= withheld_.insert(relation.oid).second;
}

}  // namespace rowtalk::postgres
