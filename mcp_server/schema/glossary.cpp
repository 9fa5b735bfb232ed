#include "glossary.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "render.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

using Names = std::vector<std::string>;

/// Every run of one to four words in `text`, with what stands between them: `order_items` is one.
Names possible_names(std::string_view text) {
  constexpr size_t kMostWords = 4;
  const std::vector<std::string_view> words = split_words(text);
  const auto is_part = [&](const char* edge) {
    return edge >= text.begin() && edge < text.end() && *edge == '_';
  };
  Names names;
  for (size_t first = 0; first < words.size(); ++first) {
    if (first > 0 && is_part(words[first].begin() - 1)) continue;
    for (size_t last = first, count = 0; last < words.size() && count < kMostWords; ++last) {
      if (is_part(words[last].end())) continue;
      names.emplace_back(words[first].begin(), words[last].end());
      ++count;
    }
  }
  return names;
}

/// The tables that `text` names; nothing if it names what the role may not see.
std::optional<Names> tables_named_in(std::string_view text, Catalog& catalog,
                                     const Grants& grants) {
  Names hidden;
  for (const auto& [table, columns] : grants.hidden) {
    hidden.insert(hidden.end(), columns.begin(), columns.end());
  }
  const Names names = possible_names(text);
  Names tables;
  for (const std::string& name : names) {
    try {
      catalog.deny_if_withheld(name);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::denied) throw;
      return std::nullopt;
    }
    const Table* table = catalog.find(name);
    if (table == nullptr || has_name(tables, name)) continue;
    tables.push_back(table->name);
    hidden.insert(hidden.end(), table->hidden_columns.begin(), table->hidden_columns.end());
  }
  std::ranges::transform(hidden, hidden.begin(), search_key);  // "Salaries" names salary.
  const auto is_hidden = [&](const std::string& name) {
    return has_name(hidden, search_key(name));
  };
  return std::ranges::any_of(names, is_hidden) ? std::nullopt : std::optional(tables);
}

/// An example that the role could not send, or that the schema has outgrown, would only mislead.
bool compiles(const std::string& sql, Engine& engine) {
  try {
    engine.check(sql);
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid && error.kind() != ErrorKind::denied) throw;
    return false;
  }
}

}  // namespace

bool Glossary::Entry::answers(const Question& question) const {
  const Question::Overlap overlap = question.overlap(key);
  size_t telling = 0;
  for (size_t i = 0; i < question.terms().size(); ++i) {
    if (overlap.terms[i] && !question.terms()[i].is_general) ++telling;
  }
  if (kind == Kind::definition) {
    if (telling > 0 && overlap.missed == 0) return true;
    if (question.overlap(category_key).terms.none()) {
      const Question::Overlap comment = question.overlap(comment_key);
      return (telling > 1 && overlap.share() > 0.5) ||
             (comment.terms.count() > 1 && comment.share() >= 0.5);
    }
    // The search says "function" or "policy": part of the name, the table or nothing else will do.
    const auto is_named = [&](const std::string& table) {
      return question.overlap(search_key(table)).share() >= 0.5;
    };
    return overlap.terms.any() || std::ranges::any_of(tables, is_named) ||
           std::ranges::count(question.terms(), false, &Question::Term::is_general) <= 2;
  }
  if (overlap.terms.any() && overlap.missed == 0) return true;
  if (kind == Kind::rule) return telling > 0;
  return telling > 0 &&
         (overlap.share() >= 0.5 || overlap.terms.count() == question.terms().size());
}

Glossary::Glossary(const GlossaryConfig& config, Engine& engine, const Grants& grants) {
  const auto add = [&](Entry::Kind kind, std::string_view label, std::string_view key,
                       const std::string& text) {
    auto tables = tables_named_in(text, engine.catalog(), grants);
    if (!tables) return;
    entries_.push_back(
        {kind, search_key(key), fmt::format("{}: {}\n", label, text), std::move(*tables)});
  };
  for (const Setting& rule : config.rules)
    add(Entry::Kind::rule, "Rule", rule.value, one_line(rule.value));
  for (const auto& [term, meaning] : config.terms) {
    add(Entry::Kind::term, "Term", term.value, one_line(term.value + " = " + meaning.value));
  }
  for (const auto& [question, sql] : config.examples) {
    if (!compiles(sql.value, engine)) continue;
    // Its lines are kept, since a comment ends with its line.
    add(Entry::Kind::example, "Example", question.value,
        fmt::format("{}\n{}", one_line(question.value), trim(sql.value)));
  }
  for (const Definition& definition : engine.catalog().list_definitions()) {
    entries_.push_back({Entry::Kind::definition, join(name_stems(definition.name), " ") + ' ',
                        render(definition),
                        definition.table.empty() ? Names() : Names{definition.table},
                        search_key(definition.kind), search_key(definition.comment)});
  }
  for (const auto& [table, column, text] : config.notes) {
    Catalog& catalog = engine.catalog();
    const Table* seen = catalog.find(table);
    if (seen == nullptr || (!column.empty() && !has_name(seen->column_names(), column))) continue;
    if (tables_named_in(text, catalog, grants))
      notes_.push_back({seen->name, column, one_line(text)});
  }
}

}  // namespace rowtalk
