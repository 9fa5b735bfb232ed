#include "returning.hpp"

#include <algorithm>
#include <array>

#include <sqlite3.h>

#include "base/text.hpp"
#include "engines/catalog.hpp"
#include "engines/tokens.hpp"

namespace rowtalk::sqlite {
namespace {

/// By SQLite's rules for the affinity of a declared type.
bool has_real_affinity(const char* declared) {
  const std::string type = ascii_lower(declared == nullptr ? "" : declared);
  const auto has = [&](const char* part) { return type.find(part) != std::string::npos; };
  return std::ranges::none_of(std::array{"int", "char", "clob", "text", "blob"}, has) &&
         std::ranges::any_of(std::array{"real", "floa", "doub"}, has);
}

/// The table, as written, that an INSERT, UPDATE or DELETE changes.
std::string target_of(const std::vector<Token>& tokens) {
  size_t i = 0;
  while (!tokens.at(i).is("into") && !tokens.at(i).is("update") && !tokens.at(i).is("delete")) ++i;
  i += tokens.at(i).is("delete") ? 2 : tokens.at(i + 1).is("or") ? 3 : 1;
  return {tokens.at(i).text.begin(), tokens.at(tokens.at(i + 1).is(".") ? i + 2 : i).text.end()};
}

/// A unary plus has no affinity. A REAL column then needs its own back, as it stores 2.0 as 2.
std::string exact_value(const std::string& column, bool is_real) {
  const std::string name = quote_name(column);
  if (!is_real) return '+' + name;
  return fmt::format("iif(typeof({0}) IN ('integer', 'real'), CAST({0} AS REAL), +{0})", name);
}

struct ExactColumn {
  std::string name;
  std::string value;
};

std::string exact_item(std::string_view item, const std::vector<ExactColumn>& columns,
                       size_t own_columns) {
  std::vector<Token> words = tokenize(item);
  std::erase_if(words,
                [](const Token& word) { return word.is("(") || word.is(")") || word.is("as"); });
  if (words.size() > 2 && words[1].is(".")) words.erase(words.begin(), words.begin() + 2);
  std::vector<std::string> items;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto& [name, value] = columns[i];
    const bool named =
        words[0].kind != Token::Kind::string && words[0].as_name() == ascii_lower(name);
    if (words[0].is("*") && i < own_columns) items.push_back(value + " AS " + quote_name(name));
    if (named && words.size() == 1) return value + " AS " + quote_name(name);
    // An alias ends the item; the one argument of a function is followed by a parenthesis.
    if (named && words.size() == 2 && words[1].text.end() == item.end() && !words[1].is("isnull") &&
        !words[1].is("notnull")) {
      return fmt::format("{} AS {}", value, words[1].text);
    }
  }
  return items.empty() ? std::string(item) : join(items, ", ");
}

}  // namespace

std::string with_exact_returning(Connection& connection, std::string_view statement) {
  if (sqlite3_libversion_number() >= 3'041'000) return {};
  std::vector<Token> tokens = tokenize(statement);
  const auto keyword =
      std::ranges::find_if(tokens, [](const Token& it) { return it.is("returning"); });
  if (keyword == tokens.end()) return {};

  // With RETURNING, the same versions let a write to a plain view pass, and do nothing.
  connection.prepare({statement.begin(), keyword->text.begin()});

  const Cursor all = connection.prepare("SELECT * FROM " + target_of(tokens));
  std::vector<ExactColumn> columns;
  for (int i = 0; i < all.column_count(); ++i) {
    const std::string name = sqlite3_column_name(all.handle(), i);
    columns.push_back(
        {name, exact_value(name, has_real_affinity(sqlite3_column_decltype(all.handle(), i)))});
  }
  for (const char* alias : {"rowid", "_rowid_", "oid"})
    columns.push_back({alias, exact_value(alias, false)});

  const std::vector<std::string_view> items =
      comma_list(tokens, static_cast<size_t>(keyword - tokens.begin()) + 1);
  std::vector<std::string> exact;
  exact.reserve(items.size());
  for (const std::string_view item : items) {
    exact.push_back(exact_item(item, columns, static_cast<size_t>(all.column_count())));
  }
  return std::string(statement.begin(), items.front().begin()) + join(exact, ", ") +
         std::string(items.back().end(), statement.end());
}

}  // namespace rowtalk::sqlite
