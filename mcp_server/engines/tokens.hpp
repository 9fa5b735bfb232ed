#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowtalk {

/// How a dialect splits its text. DuckDB does as PostgreSQL does: it has E'' and $$ strings, nested
/// comments and operators of several characters, and no [name] or `name`.
enum class Lexis { sqlite, postgres };

/// A piece of SQL.
struct Token {
  enum class Kind { word, quoted_name, string, symbol };

  Kind kind;
  std::string_view text;  ///< As written.

  /// Whether this is the given keyword or symbol.
  bool is(std::string_view spelling) const;
  bool is_any(std::initializer_list<std::string_view> spellings) const;

  /// An escape in E'' gives the character after its backslash.
  std::string unquoted() const;

  /// The name that this could stand for: unquoted, in lower case. SQLite also takes a string as a
  /// name in many places.
  std::string as_name() const;
};

/// Removes the first token from `sql`, and the space and comments before it.
std::optional<Token> next_token(std::string_view& sql, Lexis lexis = Lexis::sqlite);

std::vector<Token> tokenize(std::string_view sql, Lexis lexis = Lexis::sqlite);

/// The length of the comment that `sql` starts with, less the line end that closes it; 0 if none.
size_t comment_length(std::string_view sql, Lexis lexis);

/// An index outside `tokens`, as `i - 1` is at their start, gives a symbol with no text.
const Token& token_at(const std::vector<Token>& tokens, size_t i);

/// `as_name` of every token but the symbols.
std::vector<std::string> names_in(std::string_view sql, Lexis lexis = Lexis::sqlite);

/// The items of the list that starts at `tokens[first]`. It ends at a ")" that it did not open, at
/// ";", ORDER or LIMIT, or with the tokens.
std::vector<std::string_view> comma_list(const std::vector<Token>& tokens, size_t first);

}  // namespace rowtalk
