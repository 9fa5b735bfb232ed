#include "literals.hpp"

#include <charconv>

#include "engines/tokens.hpp"

namespace rowtalk::sqlite {
namespace {

constexpr size_t kLongest = 1000;

/// After these, an integer could be part of a column's name, or of an indexed expression.
bool ends_conditions(const Token& token) {
  return token.is_any(
      {";", "group", "having", "window", "order", "limit", "union", "except", "intersect", "case"});
}

/// The value of `tokens[i]`, if it is an integer that is the whole right side of a comparison.
std::optional<int64_t> compared_integer(const std::vector<Token>& tokens, size_t i) {
  const std::string_view digits = tokens[i].text;
  int64_t value = 0;
  // The planner takes a comparison with 0 or 1 for a flag, which keeps more rows.
  if (std::from_chars(digits.begin(), digits.end(), value).ptr != digits.end() || value < 2) {
    return std::nullopt;
  }
  // Each sign is a token: "<=" is a comparison, and "<<" and "->" are not.
  const Token& sign = token_at(tokens, i - 1);
  const Token& before = token_at(tokens, i - 2);
  const bool compares = sign.is("=") || (sign.is("<") && !before.is("<")) ||
                        (sign.is(">") && !before.is_any({">", "-"}));
  const Token& next = token_at(tokens, i + 1);
  const bool is_whole = next.text.empty() || next.is_any({"and", "or"}) || ends_conditions(next);
  return compares && is_whole ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<Statement> with_integers_bound(const Statement& statement) {
  const std::string& sql = statement.sql;
  if (!statement.params.empty() || sql.size() > kLongest) return std::nullopt;
  const std::vector<Token> tokens = tokenize(sql);
  if (!token_at(tokens, 0).is("select")) return std::nullopt;
  Statement bound;
  bound.sql.reserve(sql.size());
  const char* copied = sql.data();
  enum class Place { before, conditions, after } place = Place::before;
  int depth = 0;
  for (size_t i = 1; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (std::string_view("?:@$#").find(token.text[0]) != std::string_view::npos)
      return std::nullopt;
    depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    if (depth != 0 || place == Place::after) continue;
    if (place == Place::before) {
      if (token.is("where")) place = Place::conditions;
    } else if (const auto value = compared_integer(tokens, i)) {
      bound.sql.append(copied, token.text.data()) += '?';
      copied = token.text.data() + token.text.size();
      bound.params.push_back(Value::of_integer(*value));
    } else if (ends_conditions(token)) {
      place = Place::after;
    }
  }
  if (bound.params.empty()) return std::nullopt;
  bound.sql.append(copied, sql.data() + sql.size());
  return bound;
}

}  // namespace rowtalk::sqlite
