#include "engines/tokens.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace rowtalk {
namespace {

bool is_word_byte(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code >= 0x80 || std::isalnum(code) != 0 || byte == '_' || byte == '$';
}

/// The length up to and including `end`, or of all of `sql` if it never comes.
size_t length_through(std::string_view sql, std::string_view end, size_t from) {
  const size_t found = sql.find(end, from);
  return found == std::string_view::npos ? sql.size() : found + end.size();
}

void skip_space(std::string_view& sql, Lexis lexis) {
  while (!sql.empty()) {
    if (std::isspace(static_cast<unsigned char>(sql[0])) != 0) {
      sql.remove_prefix(1);
    } else if (const size_t length = comment_length(sql, lexis); length > 0) {
      sql.remove_prefix(length);
    } else if (without_bom(sql).size() < sql.size()) {
      sql = without_bom(sql);
    } else {
      return;
    }
  }
}

/// After a line end, a string goes on as the kind that it began as. Gives the length of the gap
/// that `rest` starts with and of the quote that opens the next part, or 0 if no part follows.
size_t continuation_length(std::string_view rest) {
  size_t at = 0;
  while ((at = rest.find_first_not_of(" \t\n\r\f", at)) != rest.npos &&
         rest.substr(at).starts_with("--")) {
    at += comment_length(rest.substr(at), Lexis::postgres);
  }
  const bool goes_on =
      at != rest.npos && rest[at] == '\'' && rest.substr(0, at).find_first_of("\n\r") != rest.npos;
  return goes_on ? at + 1 : 0;
}

size_t escaped_string_length(std::string_view sql) {
  for (size_t i = 2; i < sql.size(); ++i) {
    if (sql[i] == '\\' || sql.substr(i).starts_with("''")) {
      ++i;
    } else if (sql[i] == '\'') {
      const size_t gap = continuation_length(sql.substr(i + 1));
      if (gap == 0) return i + 1;
      i += gap;
    }
  }
  return sql.size();
}

/// The `$tag$` that `sql` starts with, if it does.
std::string_view dollar_tag(std::string_view sql) {
  if (sql.size() < 2 || sql[0] != '$' || (sql[1] >= '0' && sql[1] <= '9')) return {};
  size_t end = 1;
  while (end < sql.size() && sql[end] != '$' && is_word_byte(sql[end])) ++end;
  return sql.substr(end).starts_with('$') ? sql.substr(0, end + 1) : std::string_view();
}

std::optional<Token> first_token_if_not_as_in_sqlite(std::string_view sql) {
  if (sql.starts_with("E'") || sql.starts_with("e'")) {
    return Token{Token::Kind::string, sql.substr(0, escaped_string_length(sql))};
  }
  if (const std::string_view tag = dollar_tag(sql); !tag.empty()) {
    return Token{Token::Kind::string, sql.substr(0, length_through(sql, tag, tag.size()))};
  }
  if (sql.starts_with("::") || sql.starts_with(":="))
    return Token{Token::Kind::symbol, sql.substr(0, 2)};
  constexpr std::string_view kOperators = "+-*/<>=~!@#%^&|`";
  const auto goes_on = [&](std::string_view rest) {
    return !rest.empty() && kOperators.find(rest[0]) != std::string_view::npos &&
           !rest.starts_with("--") && !rest.starts_with("/*");
  };
  size_t length = 0;
  while (goes_on(sql.substr(length))) ++length;
  if (length == 0 && sql[0] != '[') return std::nullopt;
  return Token{Token::Kind::symbol, sql.substr(0, std::max<size_t>(length, 1))};
}

/// SQLite takes `$a::b(c)` for one placeholder, as Tcl would, even if `c` has a quote or a comment
/// mark in it. Gives its length, or 0 if `sql` starts with none that has parentheses.
size_t tcl_placeholder_length(std::string_view sql) {
  if (std::string_view("$@:#").find(sql[0]) == std::string_view::npos) return 0;
  size_t end = 1;
  while (end < sql.size() && (is_word_byte(sql[end]) || sql.substr(end).starts_with("::"))) {
    end += sql[end] == ':' ? 2 : 1;
  }
  return end > 1 && sql.substr(end).starts_with('(') ? length_through(sql, ")", end) : 0;
}

Token first_token(std::string_view sql, Lexis lexis) {
  if (lexis == Lexis::postgres) {
    if (const auto token = first_token_if_not_as_in_sqlite(sql)) return *token;
  } else if (const size_t length = tcl_placeholder_length(sql); length > 0) {
    return {Token::Kind::word, sql.substr(0, length)};
  }
  const char first = sql[0];
  if (first == '[') return {Token::Kind::quoted_name, sql.substr(0, length_through(sql, "]", 1))};
  if (first == '\'' || first == '"' || first == '`') {
    size_t length = 0;
    while (length < sql.size() && sql[length] == first) {  // A doubled mark does not end it.
      length = length_through(sql, sql.substr(0, 1), length + 1);
    }
    return {first == '\'' ? Token::Kind::string : Token::Kind::quoted_name, sql.substr(0, length)};
  }
  if (!is_word_byte(first)) return {Token::Kind::symbol, sql.substr(0, 1)};
  return {Token::Kind::word, {sql.begin(), std::ranges::find_if_not(sql, is_word_byte)}};
}

}  // namespace

bool Token::is(std::string_view spelling) const {
  return equal_ignoring_ascii_case(text, spelling);
}

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(spellings, [this](std::string_view each) { return is(each); });
}

std::string Token::as_name() const { return ascii_lower(unquoted()); }

std::string Token::unquoted() const {
  if (kind == Kind::word || kind == Kind::symbol) return std::string(text);
  if (const size_t tag = dollar_tag(text).size(); tag > 0) {
    return std::string(text.substr(tag, text.size() - std::min(text.size(), 2 * tag)));
  }
  const bool has_escapes = is_word_byte(text[0]);
  std::string name;
  for (size_t i = has_escapes ? 2 : 1; i + 1 < text.size(); ++i) {
    if (has_escapes && text[i] == '\\') {
      name += text[++i];
      continue;
    }
    if (has_escapes && text[i] == '\'' && text[i + 1] != '\'') {
      i += continuation_length(text.substr(i + 1));
      continue;
    }
    name += text[i];
    if (text[i] == text.back()) ++i;
  }
  return name;
}

size_t comment_length(std::string_view sql, Lexis lexis) {
  if (sql.starts_with("--")) {
    return std::min(sql.find_first_of(lexis == Lexis::sqlite ? "\n" : "\n\r"), sql.size());
  }
  if (!sql.starts_with("/*")) return 0;
  if (lexis == Lexis::sqlite) return length_through(sql, "*/", 2);
  size_t length = 2;
  for (size_t depth = 1; depth > 0 && length < sql.size();) {
    const std::string_view pair = sql.substr(length, 2);
    if (pair == "/*") ++depth;
    if (pair == "*/") --depth;
    length += pair == "/*" || pair == "*/" ? 2 : 1;
  }
  return length;
}

std::optional<Token> next_token(std::string_view& sql, Lexis lexis) {
  skip_space(sql, lexis);
  if (sql.empty()) return std::nullopt;
  const Token token = first_token(sql, lexis);
  sql.remove_prefix(token.text.size());
  return token;
}

std::vector<Token> tokenize(std::string_view sql, Lexis lexis) {
  constexpr size_t kUsual = 32;
  std::vector<Token> tokens;
  tokens.reserve(kUsual);
  while (const auto token = next_token(sql, lexis)) tokens.push_back(*token);
  return tokens;
}

const Token& token_at(const std::vector<Token>& tokens, size_t i) {
  static const Token kNone{Token::Kind::symbol, ""};
  return i < tokens.size() ? tokens[i] : kNone;
}

std::vector<std::string> names_in(std::string_view sql, Lexis lexis) {
  std::vector<std::string> names;
  while (const auto token = next_token(sql, lexis)) {
    if (token->kind != Token::Kind::symbol) names.push_back(token->as_name());
  }
  return names;
}

std::vector<std::string_view> comma_list(const std::vector<Token>& tokens, size_t first) {
  std::vector<std::string_view> items;
  for (size_t i = first, depth = 0;; ++i) {
    const auto at = [&](std::string_view text) { return depth == 0 && tokens[i].is(text); };
    const bool ends = i >= tokens.size() || at(")") || at(";") || at("order") || at("limit");
    if (ends || at(",")) {
      if (i > first) items.emplace_back(tokens[first].text.begin(), tokens[i - 1].text.end());
      if (ends) return items;
      first = i + 1;
    }
    if (tokens[i].is("(")) ++depth;
    if (tokens[i].is(")")) --depth;
  }
}

}  // namespace rowtalk
