#include "suggestions.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace rowtalk::commands {
namespace {

using Column = Schema::Column;

bool mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
  const std::string lower = ascii_lower(text);
  return std::ranges::any_of(parts,
                             [&](auto part) { return lower.find(part) != std::string::npos; });
}

bool is_date(const Column& column) {
  return mentions(column.type, {"date", "timestamp"}) ||
         ascii_lower(column.name).ends_with("date") || column.name.ends_with("_at");
}

bool is_amount(const Column& column) {
  return !column.is_key && column.parent.empty() &&
         mentions(column.type, {"real", "numeric", "decimal", "float", "double", "money"});
}

bool is_category(const Column& column) {
  return mentions(column.type, {"char", "text", "enum"}) &&
         mentions(column.name, {"category", "status", "type", "kind", "country", "city", "region",
                                "genre", "department"});
}

/// "InvoiceLine" and "invoice_line" as "invoice line".
std::string in_words(std::string_view name) {
  std::string words;
  unsigned char last = 0;
  for (const unsigned char byte : name) {
    if (std::isupper(byte) != 0 && std::islower(last) != 0) words += ' ';
    words += byte == '_' ? ' ' : static_cast<char>(byte);
    last = byte;
  }
  return ascii_lower(words);
}

bool is_plural(std::string_view name) {
  return name.ends_with('s') && !name.ends_with("ss") && !name.ends_with("us") &&
         !name.ends_with("is");
}

}  // namespace

std::vector<std::string> questions_about(const Schema& schema) {
  std::vector<std::string> questions;
  std::vector<const Schema::Table*> used;
  const auto suggest = [&](const auto& question_about) {
    for (const bool fresh_only : {true, false}) {
      for (const Schema::Table& table : schema.tables) {
        if (table.kind != "table" || (fresh_only && std::ranges::count(used, &table) > 0)) continue;
        const auto find = [&](const auto& test) {
          const auto column = std::ranges::find_if(table.columns, test);
          return column == table.columns.end() ? nullptr : &*column;
        };
        if (std::string question = question_about(table.name, find); !question.empty()) {
          used.push_back(&table);
          return questions.push_back(std::move(question));
        }
      }
    }
  };
  suggest([](const std::string& table, const auto& find) {
    const Column* link = find([&](const Column& column) {
      return !column.is_key && !column.parent.empty() && column.parent != table;
    });
    if (!link) return std::string();
    // A table's name may be singular, plural or neither, so only a plural one is used as a noun.
    return is_plural(link->parent) && is_plural(table)
               ? fmt::format("Which {} have the most {}?", link->parent, table)
               : fmt::format("Count the rows of {} by {}.", table, link->parent);
  });
  suggest([](const std::string& table, const auto& find) {
    const Column* amount = find(is_amount);
    const Column* category = find(is_category);
    if (!amount || !category) return std::string();
    return fmt::format("What is the average {} of {} by {}?", in_words(amount->name), table,
                       in_words(category->name));
  });
  suggest([](const std::string& table, const auto& find) {
    return find(is_date) ? fmt::format("Chart the number of {}{} by month.", table,
                                       is_plural(table) ? "" : " rows")
                         : "";
  });
  if (questions.size() < 3) {
    suggest([](const std::string& table, const auto&) {
      return fmt::format("Show me a few rows of {}.", table);
    });
  }
  if (questions.size() < 3 && !schema.tables.empty())
    questions.emplace_back("What is in this database?");
  return questions;
}

std::vector<std::string> commands_for(const Schema& schema) {
  if (schema.tables.empty()) return {};
  return {"/tables", "/schema " + schema.tables[0].name,
          fmt::format("SELECT * FROM {} LIMIT 5;", schema.tables[0].sql)};
}

}  // namespace rowtalk::commands
