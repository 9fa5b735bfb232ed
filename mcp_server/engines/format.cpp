#include "engines/format.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace rowtalk {
namespace {

constexpr size_t kLongClause = 80;
constexpr size_t kDeepestIndent = 12;  ///< Keeps the output linear in the input.

/// The statement, or what stands in one pair of parentheses.
struct Scope {
  size_t indent = 0;
  size_t closing_indent = 0;
  bool has_clauses = false;  ///< If not, as in a function's arguments, it stays on one line.
  bool lists_by_line = false;
  bool in_between = false;
  int open_cases = 0;
};

bool opens(const Token& token) { return token.is_any({"(", "[", "{"}); }
bool closes(const Token& token) { return token.is_any({")", "]", "}"}); }

class Formatter {
 public:
  Formatter(std::string_view sql, Lexis lexis)
      : sql_(sql), lexis_(lexis), tokens_(tokenize(sql, lexis)) {}

  std::string run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      copy_comments(gap_before(i));
      plan_before(i);
      write(tokens_[i].text, wants_space(i));
      plan_after(i);
    }
    copy_comments(gap_before(tokens_.size()));
    return std::move(text_);
  }

 private:
  const Token& at(size_t i) const { return token_at(tokens_, i); }

  std::string_view gap_before(size_t i) const {
    return {i == 0 ? sql_.begin() : tokens_[i - 1].text.end(),
            i == tokens_.size() ? sql_.end() : tokens_[i].text.begin()};
  }

  bool is_comparison(size_t i) const {
    if (lexis_ == Lexis::postgres)
      return at(i).is_any({"=", "==", "<", "<=", ">", ">=", "<>", "!="});
    const bool is_arrow = at(i).is(">") && at(i - (at(i - 1).is(">") ? 2 : 1)).is("-");
    return at(i).is_any({"=", "<", ">", "!"}) && !is_arrow;
  }

  /// Tokens that touch may be one to the database, as in `1.5e-3`, `x'00'` and `||`, and tokens
  /// that do not may become one. So space comes and goes only where it cannot matter.
  bool wants_space(size_t i) const {
    if (at(i).is_any({",", ")", ";"}) || at(i - 1).is("(")) return false;
    return !gap_before(i).empty() || at(i - 1).is(",") || is_comparison(i) != is_comparison(i - 1);
  }

  bool starts_join(size_t i) const {
    const auto is_modifier = [&](size_t j) {
      return at(j).is_any({"natural", "left", "right", "full", "inner", "outer", "cross"});
    };
    if (is_modifier(i - 1)) return false;
    for (size_t most = i + 3; i < most && is_modifier(i);) ++i;
    return at(i).is("join");
  }

  bool starts_clause(size_t i) const {
    const Token& token = at(i);
    if (token.kind != Token::Kind::word || at(i - 1).is(".")) return false;
    if (token.is("from")) return !at(i - 1).is_any({"delete", "distinct"});
    if (token.is("qualify")) return lexis_ == Lexis::postgres;
    if (token.is("values")) return !at(i - 1).is("default");
    if (token.is("set")) return !at(i - 1).is_any({"update", "delete"});
    if (token.is("on")) return at(i + 1).is("conflict");
    if (token.is_any({"insert", "update", "delete"})) return at(i - 1).is(")");
    return starts_join(i) || token.is_any({"select", "where", "group", "having", "order", "limit",
                                           "union", "intersect", "except", "returning"});
  }

  bool is_long_list(size_t clause) const {
    size_t length = 0;
    int depth = 0;
    bool has_comma = false;
    for (size_t i = clause + 1; i < tokens_.size() && length <= 4 * kLongClause; ++i) {
      depth += (opens(at(i)) ? 1 : 0) - (closes(at(i)) ? 1 : 0);
      if (depth < 0 || (depth == 0 && (at(i).is(";") || starts_clause(i)))) break;
      has_comma = has_comma || (depth == 0 && at(i).is(","));
      length += at(i).text.size() + (wants_space(i) ? 1 : 0);
    }
    return has_comma && length > kLongClause;
  }

  void plan_before(size_t i) {
    Scope& scope = scopes_.back();
    const Token& token = at(i);
    if (token.kind == Token::Kind::string && at(i - 1).kind == Token::Kind::string &&
        gap_before(i).find_first_of("\n\r") != std::string_view::npos) {
      break_to_ = indent_;  // In standard SQL, a line end joins two strings.
    } else if (closes(token) && scopes_.size() > 1) {
      if (scope.has_clauses || scope.lists_by_line) break_to_ = scope.closing_indent;
      scopes_.pop_back();
    } else if (!scope.has_clauses) {
      return;
    } else if (token.is("end") && at(i - 1).is(";")) {
      break_to_ = scope.indent = 0;
    } else if (starts_clause(i)) {
      break_to_ = scope.indent;
      scope.lists_by_line = is_long_list(i);
    } else if (token.is_any({"and", "or"}) && scope.open_cases == 0 &&
               !at(i - 1).is_any({"insert", "update"}) && !std::exchange(scope.in_between, false)) {
      break_to_ = scope.indent + 1;
    }
  }

  void plan_after(size_t i) {
    Scope& scope = scopes_.back();
    const Token& token = at(i);
    if (opens(token)) {
      const bool is_query = at(i + 1).is_any({"select", "with"});
      const bool is_definition = std::exchange(defines_table_, false);
      if (is_query || is_definition) break_to_ = indent_ + 1;
      scopes_.push_back({indent_ + (is_query ? 1 : 0), indent_, is_query, is_definition});
    } else if (token.is(",") && scope.lists_by_line) {
      break_to_ = scope.indent + 1;
    } else if (token.is(";")) {
      scope = {.indent = scope.indent, .has_clauses = true};
      break_to_ = scope.indent;
      defines_table_ = defines_trigger_ = false;
    } else if (token.is("begin") && std::exchange(defines_trigger_, false)) {
      break_to_ = scope.indent = 1;
    } else if (token.is("case")) {
      ++scope.open_cases;
    } else if (token.is("end")) {
      scope.open_cases = std::max(scope.open_cases - 1, 0);
    } else if (token.is("between")) {
      scope.in_between = true;
    } else if (token.is("as") || at(i - 1).is_any({"create", "temp", "temporary"})) {
      defines_table_ = token.is("table");
      defines_trigger_ = defines_trigger_ || token.is("trigger");
    }
  }

  /// A comment stays on the line of what it followed, or on a line of its own, as it was.
  void copy_comments(std::string_view gap) {
    for (size_t start = 0; (start = gap.find_first_of("-/")) != std::string_view::npos;) {
      const bool own_line = gap.substr(0, start).find('\n') != std::string_view::npos;
      gap.remove_prefix(start);
      const bool ends_line = gap[0] == '-';
      const size_t end = comment_length(gap, lexis_);
      const std::optional<size_t> planned = break_to_;
      if (!own_line) break_to_.reset();
      if (own_line && !planned) break_to_ = indent_;
      write(gap.substr(0, end), true);
      break_to_ = !planned && ends_line ? indent_ : planned;
      gap.remove_prefix(end);
    }
  }

  void write(std::string_view piece, bool after_space) {
    if (const auto indent = std::exchange(break_to_, std::nullopt); indent && !text_.empty()) {
      indent_ = *indent;
      text_.append("\n").append(2 * std::min(indent_, kDeepestIndent), ' ');
    } else if (after_space && !text_.empty()) {
      text_ += ' ';
    }
    text_ += piece;
  }

  std::string_view sql_;
  Lexis lexis_;
  std::vector<Token> tokens_;
  std::vector<Scope> scopes_ = {{.has_clauses = true}};
  std::string text_;
  size_t indent_ = 0;               ///< Of the line being written.
  std::optional<size_t> break_to_;  ///< The indent of a new line that is to come next.
  bool defines_table_ = false;
  bool defines_trigger_ = false;
};

}  // namespace

std::string format_sql(std::string_view sql, Lexis lexis) { return Formatter(sql, lexis).run(); }

}  // namespace rowtalk
