#include "terminal/sql_text.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"

namespace rowtalk::terminal {
namespace {

using Words = std::vector<std::string_view>;

struct Token {
  enum class Kind { space, comment, word, number, text, name, mark };

  Kind kind;
  std::string_view text;
  bool closed = true;

  bool counts() const { return kind != Kind::space && kind != Kind::comment; }
  bool is(std::string_view word) const { return equal_ignoring_ascii_case(text, word); }
  bool is_any_of(const Words& words) const {
    return kind == Kind::word && std::ranges::any_of(words, [&](auto word) { return is(word); });
  }
};

using Kind = Token::Kind;

bool is_space(unsigned char byte) { return std::isspace(byte) != 0; }
bool is_letter(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte > 0x7f; }

Token first_token(std::string_view sql) {
  const auto run = [&](bool (*belongs)(unsigned char), size_t from = 0) {
    const auto end = std::find_if_not(sql.begin() + from, sql.end(), belongs);
    return sql.substr(0, static_cast<size_t>(end - sql.begin()));
  };
  const auto enclosed = [&](Kind kind, size_t from, std::string_view closer) {
    const size_t end = sql.find(closer, from);
    if (end == std::string_view::npos) return Token{kind, sql, false};
    return Token{kind, sql.substr(0, end + closer.size())};
  };
  const auto first = static_cast<unsigned char>(sql[0]);
  if (is_space(first)) return {Kind::space, run(is_space)};
  if (is_letter(first))
    return {std::isdigit(first) != 0 ? Kind::number : Kind::word, run(is_letter)};
  if (sql.starts_with("--")) return {Kind::comment, sql.substr(0, sql.find('\n'))};
  if (sql.starts_with("/*")) return enclosed(Kind::comment, 2, "*/");
  if (first == '\'') return enclosed(Kind::text, 1, "'");
  if (first == '"' || first == '`') return enclosed(Kind::name, 1, sql.substr(0, 1));
  if (first == '$') {
    const size_t tag = run(is_letter, 1).size();
    if (sql.substr(tag).starts_with('$'))
      return enclosed(Kind::text, tag + 1, sql.substr(0, tag + 1));
  }
  return {Kind::mark, sql.substr(0, 1)};
}

std::vector<Token> tokens_of(std::string_view sql) {
  std::vector<Token> tokens;
  for (; !sql.empty(); sql.remove_prefix(tokens.back().text.size())) {
    tokens.push_back(first_token(sql));
  }
  return tokens;
}

/// Exactly `count`, without spaces and comments. Those past the end are empty.
std::vector<Token> first_words(std::string_view sql, size_t count) {
  std::vector<Token> words = tokens_of(sql);
  std::erase_if(words, [](const Token& token) { return !token.counts(); });
  words.resize(count, {Kind::space, ""});
  return words;
}

Style style_of(const Token& token) {
  if (token.kind == Kind::comment) return Style::dim;
  if (token.kind == Kind::text) return Style::green;
  return token.is_any_of(sql_keywords()) ? Style::cyan : Style::plain;
}

/// Follows what keeps a semicolon from ending a statement.
class Nesting {
 public:
  void pass(const Token& token) {
    brackets_ += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    in_trigger_ = in_trigger_ || token.is("trigger");
    if (in_trigger_ && (token.is("begin") || token.is("case"))) ++blocks_;
    if (in_trigger_ && token.is("end")) --blocks_;
    if (token.is(";") && !open()) *this = {};
  }

  bool open() const { return brackets_ > 0 || blocks_ > 0; }

 private:
  int brackets_ = 0;
  int blocks_ = 0;
  bool in_trigger_ = false;
};

Lines coloured(std::string_view sql, bool break_clauses) {
  static const Words clauses = {"FROM",  "WHERE", "GROUP",  "HAVING",    "ORDER",  "LIMIT",
                                "UNION", "SET",   "VALUES", "RETURNING", "SELECT", "JOIN"};
  static const Words joins = {"LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "NATURAL"};
  Lines lines(1);
  Nesting nesting;
  Token last{Kind::space, ""};
  for (const Token& token : tokens_of(sql)) {
    const bool joined = last.is_any_of(joins) || last.is("delete") || last.is("distinct");
    if (break_clauses && !nesting.open() && !joined && !trim(lines.back().text()).empty() &&
        (token.is_any_of(clauses) || token.is_any_of(joins) || (last.is(";") && token.counts()))) {
      lines.emplace_back();
    }
    add_text(lines, token.text, style_of(token));
    nesting.pass(token);
    if (token.counts()) last = token;
  }
  return lines;
}

}  // namespace

Lines highlight_sql(std::string_view sql, size_t width) {
  Lines lines = coloured(trim(sql), false);
  const bool fits =
      std::ranges::all_of(lines, [&](const Line& each) { return each.width() <= width; });
  return fits ? lines : coloured(trim(sql), true);
}

bool starts_like_sql(std::string_view text) {
  static const Words openers = {
      "SELECT",  "WITH",    "VALUES", "EXPLAIN",  "PRAGMA",   "SHOW",     "INSERT",    "UPDATE",
      "DELETE",  "REPLACE", "MERGE",  "TRUNCATE", "CREATE",   "ALTER",    "DROP",      "BEGIN",
      "TABLE",   "FROM",    "COMMIT", "VACUUM",   "ROLLBACK", "DESCRIBE", "SUMMARIZE", "ANALYZE",
      "REINDEX", "ATTACH",  "DETACH", "GRANT",    "REVOKE",   "SET",      "CALL",      "COPY",
      "COMMENT", "REFRESH", "START",  "PIVOT",    "UNPIVOT"};
  static const Words english = {"a",  "an", "the",  "this", "that", "these",
                                "me", "my", "what", "why",  "how"};
  const std::vector<Token> words = first_words(text, 2);
  return reads_as_sql(text) || (words[0].is_any_of(openers) && !words[1].is_any_of(english));
}

bool reads_as_sql(std::string_view text) {
  static const Words things = {"TABLE", "VIEW", "INDEX", "TRIGGER", "UNIQUE", "VIRTUAL", "OR"};
  const std::vector<Token> words = first_words(text, 3);
  const auto opens = [&](const Words& firsts, size_t place, const Words& others) {
    return words[0].is_any_of(firsts) && words[place].is_any_of(others);
  };
  return words[0].is_any_of({"SELECT", "PRAGMA", "BEGIN"}) || opens({"DELETE"}, 1, {"FROM"}) ||
         opens({"INSERT", "REPLACE", "MERGE"}, 1, {"INTO", "OR"}) ||
         opens({"UPDATE"}, 2, {"SET"}) || (words[0].is("update") && words[2].text.empty()) ||
         opens({"CREATE", "ALTER", "DROP"}, 1, things) || opens({"WITH"}, 2, {"AS"}) ||
         opens({"WITH", "EXPLAIN"}, 1, {"RECURSIVE", "SELECT", "QUERY", "ANALYZE"});
}

bool is_plainly_sql(std::string_view text) {
  const std::vector<Token> words = first_words(text, 5);
  return (words[0].is("select") && words[1].is("*")) ||
         (words[0].is("update") && words[2].is("set") && words[4].is("=")) ||
         (words[0].is("delete") && words[1].is("from") && words[3].text.empty());
}

SqlEnd end_of_sql(std::string_view sql) {
  Nesting nesting;
  std::string_view last;
  bool in_transaction = false;
  for (const Token& token : tokens_of(sql)) {
    if (!token.closed) return SqlEnd::open;
    if ((last.empty() || last == ";") && !nesting.open()) {
      if (token.is("begin")) in_transaction = true;
      if (token.is_any_of({"COMMIT", "END", "ROLLBACK"})) in_transaction = false;
    }
    nesting.pass(token);
    if (token.counts()) last = token.text;
  }
  if (nesting.open() || in_transaction || last == ",") return SqlEnd::open;
  return last == ";" ? SqlEnd::semicolon : SqlEnd::bare;
}

std::vector<std::string_view> split_sql(std::string_view sql) {
  std::vector<std::string_view> statements;
  Nesting nesting;
  bool fresh = true;
  for (const Token& token : tokens_of(sql)) {
    nesting.pass(token);
    if (token.is(";") && !nesting.open()) {
      fresh = true;
    } else if (token.counts()) {
      if (std::exchange(fresh, false)) statements.push_back(token.text);
      statements.back() = {statements.back().begin(), token.text.end()};
    }
  }
  return statements;
}

const std::vector<std::string_view>& sql_keywords() {
  // clang-format off
  static const Words keywords = {
      "ADD", "ALL", "ALTER", "AND", "AS", "ASC", "BEGIN", "BETWEEN", "BY", "CASCADE", "CASE", "CAST",
      "CHECK", "COLUMN", "COMMIT", "CONFLICT", "CREATE", "CROSS", "DEFAULT", "DELETE", "DESC",
      "DISTINCT", "DROP", "ELSE", "END", "EXCEPT", "EXISTS", "EXPLAIN", "FOREIGN", "FROM", "FULL",
      "GROUP", "HAVING", "IF", "IN", "INDEX", "INNER", "INSERT", "INTERSECT", "INTO", "IS", "JOIN",
      "KEY", "LEFT", "LIKE", "LIMIT", "NOT", "NULL", "OFFSET", "ON", "OR", "ORDER", "OUTER", "OVER",
      "PARTITION", "PRIMARY", "RECURSIVE", "REFERENCES", "RENAME", "RETURNING", "RIGHT", "SELECT",
      "SET", "TABLE", "THEN", "TRIGGER", "UNION", "UNIQUE", "UPDATE", "USING", "VALUES", "VIEW",
      "WHEN", "WHERE", "WITH"};
  // clang-format on
  return keywords;
}

}  // namespace rowtalk::terminal
