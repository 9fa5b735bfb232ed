#include "flows.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "engines/tokens.hpp"

namespace rowtalk::sqlite {
namespace {

using Tokens = std::span<const Token>;
using Words = std::initializer_list<std::string_view>;

bool is_at(Tokens tokens, size_t i, Words words) {
  return i < tokens.size() && tokens[i].is_any(words);
}

bool has_any(Tokens tokens, Words words) {
  return std::ranges::any_of(tokens, [&](const Token& each) { return each.is_any(words); });
}

Tokens after(Tokens tokens, size_t i) { return tokens.subspan(std::min(i + 1, tokens.size())); }

/// The place of the first of `words` outside parentheses; failing that, of an unopened ")" or the
/// end. What follows "." is a name, and the FROM of IS DISTINCT FROM starts no clause.
size_t find(Tokens tokens, Words words) {
  for (size_t i = 0, depth = 0; i < tokens.size(); ++i) {
    const bool is_operand =
        is_at(tokens, i - 1, {"."}) || (tokens[i].is("from") && is_at(tokens, i - 1, {"distinct"}));
    if (depth == 0 && is_at(tokens, i, words) &&
        (!is_operand || tokens[i].kind == Token::Kind::symbol)) {
      return i;
    }
    if (tokens[i].is("(")) ++depth;
    if (tokens[i].is(")") && depth-- == 0) return i;
  }
  return tokens.size();
}

Tokens until(Tokens tokens, Words words) { return tokens.first(find(tokens, words)); }
Tokens past(Tokens tokens, Words words) { return after(tokens, find(tokens, words)); }

/// What is in the first parentheses.
Tokens inside(Tokens tokens) { return until(past(tokens, {"("}), {}); }

std::vector<Tokens> split(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> parts;
  for (; !tokens.empty(); tokens = past(tokens, {separator})) {
    parts.push_back(until(tokens, {separator}));
  }
  return parts;
}

Names names_of(Tokens tokens) {
  Names names;
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::symbol) names.insert(token.as_name());
  }
  return names;
}

Names columns_of(const Table& table) {
  Names names;
  for (const Column& column : table.columns) names.insert(ascii_lower(column.name));
  return names;
}

/// The tables that the `*` at `star` could stand for; none if it multiplies or counts.
Names expanded_by(Tokens tokens, size_t star) {
  if (!is_at(tokens, star - 1, {"select", "distinct", "all", ",", "."})) return {};
  const Tokens from = until(past(after(tokens, star), {"from"}), {"where", "union", ";"});
  const bool qualified = tokens[star - 1].is(".") && star >= 2;
  const std::string qualifier = qualified ? tokens[star - 2].as_name() : "";
  Names all;
  Names meant = {qualifier};
  bool means_all = !qualified;
  for (size_t i = 0; i < from.size(); ++i) {
    if (from[i].is("(") && is_at(from, i + 1, {"select", "with", "values"})) {
      i += find(after(from, i), {}) + 1;  // A subquery answers for its own columns.
      continue;
    }
    all.insert(from[i].as_name());
    const size_t alias = i + (is_at(from, i + 1, {"as"}) ? 2 : 1);
    if (alias >= from.size() || from[alias].as_name() != qualifier) continue;
    meant.insert(from[i].as_name());
    means_all = means_all || from[i].is(")");
  }
  return means_all ? all : meant;
}

/// `row_table` is the table of `new` and `old`, in a trigger.
Reads reads_in(Tokens tokens, const std::string& row_table = "") {
  Reads reads;
  Names of_row;
  bool past_from = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].is("*")) reads.whole.merge(expanded_by(tokens, i));
    if (tokens[i].kind == Token::Kind::symbol) continue;
    const std::string name = tokens[i].as_name();
    if (!row_table.empty() && (name == "new" || name == "old") && is_at(tokens, i + 1, {"."}) &&
        i + 2 < tokens.size()) {
      i += 2;
      of_row.insert(tokens[i].as_name());
      continue;
    }
    reads.names.insert(name);
    if (past_from && is_at(tokens, i - 1, {"from", "join", ",", "(", "."})) {
      reads.tables.insert(name);
    }
    if (is_at(tokens, is_at(tokens, i - 1, {"."}) ? i - 3 : i - 1, {"in"})) {
      reads.whole.insert(name);
    }
    past_from = past_from || tokens[i].is("from");
  }
  for (const std::string& column : of_row) reads.columns.emplace(row_table, column);
  // On its own, either may be the alias of another table.
  if (reads.names.contains("new") || reads.names.contains("old")) reads.names.merge(of_row);
  if (has_any(tokens, {"natural"})) reads.whole.insert(reads.tables.begin(), reads.tables.end());
  return reads;
}

std::vector<Flow> flows_of_table(Tokens tokens, const Table& table) {
  const std::string name = ascii_lower(table.name);
  const std::vector<Tokens> definitions = split(inside(tokens), ",");
  std::vector<Flow> flows;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (!table.columns[i].generated) continue;
    Flow flow{{}, name, {ascii_lower(table.columns[i].name)}};
    for (const auto& used : names_of(definitions.at(i))) flow.from.columns.emplace(name, used);
    flows.push_back(std::move(flow));
  }
  for (const ForeignKey& key : table.foreign_keys) {
    for (size_t i = 0; i < std::min(key.columns.size(), key.parent_columns.size()); ++i) {
      flows.push_back({{.columns = {{ascii_lower(key.parent), ascii_lower(key.parent_columns[i])}}},
                       name,
                       {ascii_lower(key.columns[i])}});
    }
  }
  return flows;
}

/// Its columns need not be in its definition: FTS4 can take them from its content table.
std::vector<Flow> flows_of_virtual_table(const SchemaObject& object, const Table& table) {
  const std::string name = ascii_lower(table.name);
  const Names sources = sources_of(object);
  Reads all{sources, sources};
  all.names.insert("rowid");
  std::vector<Flow> flows;
  for (const std::string& column : columns_of(table)) {
    all.names.insert(column);
    flows.push_back({{sources, {column}}, name, {column}});
  }
  flows.push_back({all, name, {}, true});
  return flows;
}

std::vector<Flow> flows_of_view(Tokens tokens, const Table& view) {
  const std::string name = ascii_lower(view.name);
  const Tokens select = past(tokens, {"as"});
  const Reads all = reads_in(select);
  const std::vector<Tokens> items = split(until(after(select, 0), {"from"}), ",");
  const auto is_star = [](Tokens item) { return is_at(item, item.size() - 1, {"*"}); };
  const bool has_star = std::ranges::any_of(items, is_star);
  const bool renames = has_any(until(tokens, {"as"}), {"("});
  // Only in one plain SELECT is it clear what each column is made of.
  if (has_any(after(select, 0), {"select", "values", "window"}) ||
      (has_star ? renames : items.size() != view.columns.size())) {
    return {{all, name, columns_of(view), true}};
  }
  std::vector<Flow> flows = {{all, name, {}, true}};
  for (size_t i = 0; i < items.size(); ++i) {
    if (is_star(items[i])) continue;
    Reads from = reads_in(items[i]);
    from.tables = all.tables;
    flows.push_back(
        {from, name, has_star ? columns_of(view) : Names{ascii_lower(view.columns[i].name)}});
  }
  for (const std::string& column : has_star ? columns_of(view) : Names()) {
    // SQLite calls the second column of a name "name:1".
    flows.push_back({{all.whole, {column, column.substr(0, column.rfind(':'))}}, name, {column}});
  }
  return flows;
}

/// A condition less its comparisons of a column with itself, as in `old.x <> new.x`, which tell
/// nothing of the value. `x = new.x` is one too if `x` is of the trigger's own table.
std::vector<Token> without_self_comparisons(Tokens tokens, bool on_own_table) {
  const auto is_row = [&](size_t i) {
    return is_at(tokens, i, {"new", "old"}) && is_at(tokens, i + 1, {"."}) && i + 2 < tokens.size();
  };
  std::vector<Token> kept;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const size_t left = is_row(i) ? i + 2 : i;
    size_t right = left + 1;
    while (is_at(tokens, right, {"=", "<", ">", "!", "is", "not"})) ++right;
    if (is_at(tokens, i - 1, {"when", "where", "and", "or", "("}) && (is_row(i) || on_own_table) &&
        right > left + 1 && is_row(right) &&
        tokens[left].as_name() == tokens[right + 2].as_name() &&
        (right + 3 == tokens.size() || is_at(tokens, right + 3, {"and", "or", ")"}))) {
      i = right + 2;
    } else {
      kept.push_back(tokens[i]);
    }
  }
  return kept;
}

/// `tokens` follow the SET of an UPDATE or an upsert.
void add_assignments(Tokens tokens, const std::string& table, const std::string& row_table,
                     std::vector<Flow>& flows) {
  const Tokens list = until(tokens, {"from", "where", "on"});
  const Tokens rest = tokens.subspan(list.size());
  const bool only_own = table == row_table && !has_any(rest, {"from"});
  Reads condition = reads_in(without_self_comparisons(rest, only_own), row_table);
  condition.tables.insert(table);
  for (const Tokens assignment : split(list, ",")) {
    Flow flow{reads_in(past(assignment, {"="}), row_table), table,
              names_of(until(assignment, {"="}))};
    flow.from += condition;
    flows.push_back(std::move(flow));
  }
}

/// `tokens` follow the name of the table in an INSERT.
void add_insert(Tokens tokens, const Table& target, const std::string& row_table,
                std::vector<Flow>& flows) {
  const std::string table = ascii_lower(target.name);
  const Tokens head = until(tokens, {"values", "select", "with"});
  std::vector<std::string> columns;
  for (const Tokens each : split(inside(head), ",")) columns.push_back(each.front().as_name());
  if (columns.empty()) {
    for (const Column& column : target.columns) {
      if (!column.generated) columns.push_back(ascii_lower(column.name));
    }
  }
  const Tokens rows = until(tokens.subspan(head.size()), {"set"});
  const std::vector<Tokens> values = split(inside(rows), ",");
  const bool is_one_row = is_at(rows, 0, {"values"}) && values.size() == columns.size() &&
                          until(rows, {",", "union", "except", "intersect"}).size() == rows.size();
  for (size_t i = 0; i < columns.size(); ++i) {
    flows.push_back({reads_in(is_one_row ? values[i] : rows, row_table), table, {columns[i]}});
  }
}

std::vector<Flow> flows_of_trigger(Tokens tokens, const std::string& row_table, Schema& schema) {
  const Tokens on = past(tokens, {"on"});
  size_t body = find(on, {"begin"});  // A table or a column may be called "begin" too.
  while (
      body < on.size() &&
      !is_at(on, body + 1, {"insert", "replace", "update", "delete", "select", "with", "values"})) {
    body += find(after(on, body), {"begin"}) + 1;
  }
  std::vector<Flow> flows;
  for (const Tokens statement : split(after(on, body), ";")) {
    if (!is_at(statement, 0, {"insert", "replace", "update"})) continue;
    const bool updates = statement[0].is("update");
    const Tokens named =
        updates ? after(statement, is_at(statement, 1, {"or"}) ? 2 : 0) : past(statement, {"into"});
    const Table* target = named.empty() ? nullptr : schema.find(named[0].as_name());
    if (target == nullptr) continue;
    if (!updates) add_insert(after(named, 0), *target, row_table, flows);
    for (Tokens set = past(named, {"set"}); !set.empty(); set = past(set, {"set"})) {
      add_assignments(set, ascii_lower(target->name), row_table, flows);
    }
  }
  const Reads when = reads_in(without_self_comparisons(on.first(body), false), row_table);
  for (Flow& flow : flows) {
    flow.from += when;
    flow.picks_rows = flow.table != row_table;
  }
  return flows;
}

}  // namespace

Reads& Reads::operator+=(const Reads& other) {
  tables.insert(other.tables.begin(), other.tables.end());
  names.insert(other.names.begin(), other.names.end());
  whole.insert(other.whole.begin(), other.whole.end());
  columns.insert(other.columns.begin(), other.columns.end());
  return *this;
}

std::vector<Flow> flows_of(const SchemaObject& object, Schema& schema) {
  const std::vector<Token> tokens = tokenize(object.sql);
  if (object.type == "trigger") return flows_of_trigger(tokens, ascii_lower(object.table), schema);
  const Table& table = *schema.find(object.name);
  if (table.kind == Table::Kind::view) return flows_of_view(tokens, table);
  if (table.kind == Table::Kind::table) return flows_of_table(tokens, table);
  return flows_of_virtual_table(object, table);
}

Names sources_of(const SchemaObject& object) {
  if (object.type == "index") return {};
  const std::vector<Token> tokens = tokenize(object.sql);
  if (object.type != "table") return names_of(tokens);
  Names sources;
  if (module_of(object).empty()) {
    for (size_t i = 1; i < tokens.size(); ++i) {
      if (tokens[i - 1].is("references")) sources.insert(tokens[i].as_name());
    }
    return sources;
  }
  sources = names_of(inside(tokens));
  for (const Tokens argument : split(inside(tokens), ",")) {
    // A module gets its arguments as text, and may take `content=a-b` for one name.
    if (const Tokens value = past(argument, {"="}); !value.empty()) {
      sources.insert(ascii_lower(std::string(value.front().text.begin(), value.back().text.end())));
    }
  }
  sources.erase(ascii_lower(object.name));
  return sources;
}

std::string_view select_of(const SchemaObject& view) {
  const std::vector<Token> tokens = tokenize(view.sql);
  const Tokens select = past(tokens, {"as"});
  return {select.front().text.begin(), select.back().text.end()};
}

}  // namespace rowtalk::sqlite
