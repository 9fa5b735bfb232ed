#include "render.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk {
namespace {

using Names = std::vector<std::string>;

constexpr size_t kMaxExpressionBytes = 400;

std::string list(const Engine& engine, Names names) {
  for (std::string& name : names) name = engine.spell_name(name);
  return join(names, ", ");
}

std::string expression(std::string_view sql) {
  return abbreviate(one_line(sql), kMaxExpressionBytes);
}

std::string target_of(const Engine& engine, const ForeignKey& key) {
  std::string text =
      fmt::format(" -> {}({})", engine.spell_table(key.parent), list(engine, key.parent_columns));
  if (!key.on_delete.empty()) text += " ON DELETE " + key.on_delete;
  if (!key.on_update.empty()) text += " ON UPDATE " + key.on_update;
  return text;
}

std::string render(const Engine& engine, const Table& table, const Column& column) {
  return engine.spell_name(column.name) +
         (column.type.empty() ? "" : ' ' + expression(column.type)) +
         traits_of(engine, table, column);
}

/// Returns a profile's summary without its range of numbers or dates.
std::string strip_range(const std::string& summary) {
  if (summary.starts_with('\'') || summary.find(" to ") == std::string::npos) return summary;
  const bool is_numeric_range = summary.find_first_not_of("0123456789+-.e to") == std::string::npos;
  return is_numeric_range ? "" : summary.substr(0, summary.find(", '"));
}

/// A line for the table's note, and one for each column of which anything is known.
std::string annotation_lines(const Engine& engine, const Table& table,
                             const Annotations& annotations, bool is_concise) {
  std::map<std::string, Names> facts;
  if (annotations.profile != nullptr) {
    for (const Profile::Column& column : annotations.profile->columns) {
      std::string summary = is_concise ? strip_range(column.summary) : column.summary;
      if (!summary.empty()) facts[column.name].push_back(std::move(summary));
    }
  }
  for (const auto& [column, target] : annotations.joins) {
    if (!is_concise) facts[column].push_back("likely joins " + target);
  }
  if (!table.partitioning.empty()) facts[""].push_back(expression(table.partitioning));
  if (!table.row_security.empty()) facts[""].push_back("row security: " + table.row_security);
  if (!table.comment.empty()) facts[""].push_back("comment: " + literal(table.comment));
  for (const Column& column : table.columns) {
    if (!column.comment.empty())
      facts[column.name].push_back("comment: " + literal(column.comment));
  }
  for (const auto& [column, note] : annotations.notes) facts[column].push_back("note: " + note);
  const std::string prefix = is_concise ? "-- " + engine.spell_table(table.name) : "  ";
  std::string text;
  if (facts.contains("")) {
    text = fmt::format("{}{}{}\n", prefix, is_concise ? ": " : "", join(facts[""], "; "));
  }
  for (const Column& column : table.columns) {
    const auto known = facts.find(column.name);
    if (known == facts.end() || column.name.empty()) continue;
    text += fmt::format("{}{}{}: {}\n", prefix, is_concise ? "." : "",
                        engine.spell_name(column.name), join(known->second, "; "));
  }
  return text;
}

std::string render_join_lines(const Engine& engine, const Table& table,
                              const Annotations& annotations) {
  const auto qualify = [&](const std::string& table_name, const std::string& column) {
    return engine.spell_table(table_name) + '.' + engine.spell_name(column);
  };
  std::string text;
  for (const ForeignKey& key : table.foreign_keys) {
    Names conditions;
    for (size_t i = 0; i < std::min(key.columns.size(), key.parent_columns.size()); ++i) {
      conditions.push_back(qualify(table.name, key.columns[i]) + " = " +
                           qualify(key.parent, key.parent_columns[i]));
    }
    text += fmt::format("{}{}\n", kJoinLinePrefix, join(conditions, " AND "));
  }
  for (const auto& [column, target] : annotations.joins) {
    if (table.kind == Table::Kind::view) break;
    text += fmt::format("{}{} = {}\n", kJoinLinePrefix, qualify(table.name, column), target);
  }
  return text;
}

}  // namespace

std::string traits_of(const Engine& engine, const Table& table, const Column& column) {
  const Names alone = {column.name};
  std::string text;
  if (!column.labels.empty()) {
    Names labels = column.labels;
    std::ranges::transform(labels, labels.begin(), literal);
    text += fmt::format(" ENUM({})", expression(join(labels, ", ")));
  }
  if (table.primary_key == alone) text += " PK";
  if (column.not_null && table.primary_key != alone) text += " NOT NULL";
  if (std::ranges::find(table.unique, alone) != table.unique.end()) text += " UNIQUE";
  if (!column.default_sql.empty()) text += " DEFAULT " + expression(column.default_sql);
  if (column.generated) text += " GENERATED";
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.columns == alone) text += target_of(engine, key);
  }
  return text;
}

Names constraints_of(const Engine& engine, const Table& table) {
  Names constraints;
  if (table.primary_key.size() > 1)
    constraints.push_back(fmt::format("PK({})", list(engine, table.primary_key)));
  for (const Names& columns : table.unique) {
    if (columns.size() > 1) constraints.push_back(fmt::format("UNIQUE({})", list(engine, columns)));
  }
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.columns.size() > 1) {
      constraints.push_back(
          fmt::format("({}){}", list(engine, key.columns), target_of(engine, key)));
    }
  }
  for (const std::string& check : table.checks) {
    constraints.push_back(fmt::format("CHECK({})", expression(check)));
  }
  return constraints;
}

std::string render(const Definition& definition) {
  return fmt::format("{}: {}{}\n", definition.kind, expression(definition.sql),
                     definition.comment.empty() ? "" : "; comment: " + literal(definition.comment));
}

std::string literal(std::string_view text) {
  return display(Cell::of_text(text), kMaxExpressionBytes);
}

std::string one_line(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    line.append(line.empty() ? "" : " ").append(trim(part));
  }
  return printable(line);
}

std::string render(const Engine& engine, const Table& table, const Annotations& annotations) {
  std::string text = engine.spell_table(table.name);
  if (table.kind == Table::Kind::view) text.insert(0, "view ");
  if (table.kind == Table::Kind::virtual_table) text.insert(0, table.module + " table ");
  if (!table.problem.empty()) return fmt::format("{}: cannot be used ({})\n", text, table.problem);

  Names parts;
  for (const Column& column : table.columns) parts.push_back(render(engine, table, column));
  for (std::string& constraint : constraints_of(engine, table))
    parts.push_back(std::move(constraint));
  text += fmt::format("({}){}", join(parts, ", "), table.readable ? "" : " insert only");
  const Profile* profile = annotations.profile;
  if (profile != nullptr && !profile->size.empty()) text += ' ' + profile->size;
  text += '\n' + annotation_lines(engine, table, annotations, false);
  if (!table.indexes.empty())
    text += fmt::format("  indexes: {}\n", expression(join(table.indexes, ", ")));
  if (!table.triggers.empty())
    text += fmt::format("  triggers: {}\n", list(engine, table.triggers));
  return text;
}

std::string render_ddl(const Engine& engine, const Table& table, const Annotations& annotations) {
  if (!table.problem.empty()) return "";
  // Nullability is in the error if it matters, and foreign keys are given as join conditions.
  Table simplified = table;
  simplified.foreign_keys.clear();
  simplified.primary_key.clear();
  Names parts;
  for (Column column : table.columns) {
    column.not_null = false;
    const bool is_key = table.primary_key == Names{column.name};
    parts.push_back(render(engine, simplified, column) + (is_key ? " PRIMARY KEY" : ""));
  }
  if (table.primary_key.size() > 1)
    parts.push_back(fmt::format("PRIMARY KEY({})", list(engine, table.primary_key)));
  std::ranges::move(constraints_of(engine, simplified), std::back_inserter(parts));
  return fmt::format("CREATE {} {}({});\n{}{}", table.kind == Table::Kind::view ? "VIEW" : "TABLE",
                     engine.spell_table(table.name), join(parts, ", "),
                     annotation_lines(engine, table, annotations, true),
                     render_join_lines(engine, table, annotations));
}

}  // namespace rowtalk
