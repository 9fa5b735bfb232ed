#include "engines/comparisons.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "engines/advice.hpp"

namespace rowtalk {
namespace {

/// Each text is looked up among all the tokens, so only the first few are.
constexpr size_t kMostTried = 32;

// These keep the time linear in the length of the SQL.
constexpr size_t kMaxSources = 16;
constexpr size_t kMaxScopeDepth = 32;
constexpr size_t kMaxCallTokens = 64;

constexpr size_t kNoScope = SIZE_MAX;

/// Whether `text` starts as `2023-01`, `2023/01`, `31/01/2023` or `31.01.2023` do, or is `2023-%`.
bool starts_with_date(std::string_view text) {
  return std::ranges::any_of(
      std::array<std::string_view, 6>{"####-##", "####/##", "####-%", "##/##/####", "##.##.####",
                                      "##-##-####"},
      [&](std::string_view pattern) {
        return std::ranges::equal(
            text.substr(0, pattern.size()), pattern, [](char byte, char expected) {
              return expected == '#' ? byte >= '0' && byte <= '9' : byte == expected;
            });
      });
}

/// A test that spares most statements the tokenizer.
bool may_contain_date(const Statement& statement) {
  const auto is_date = [](const Value& value) {
    return value.type == ValueType::text && starts_with_date(value.bytes);
  };
  const std::string lower = ascii_lower(statement.sql);
  const auto contains = [&](const char* part) { return lower.find(part) != std::string::npos; };
  if (!contains("where") && !contains("when") && !contains("select")) return false;
  for (size_t quote = lower.find('\''); quote != std::string::npos;
       quote = lower.find('\'', quote + 1)) {
    if (starts_with_date(std::string_view(lower).substr(quote + 1))) return true;
  }
  return std::ranges::any_of(statement.params, is_date) ||
         std::ranges::any_of(std::array{"date(", "date (", "time(", "time (", "current_"},
                             contains);
}

/// Asks the engine for its catalog at most once, since that can take a round trip.
class LazyCatalog {
 public:
  explicit LazyCatalog(Engine& engine) : engine_(engine) {}

  Catalog& get_catalog() {
    return *(catalog_ != nullptr ? catalog_ : catalog_ = &engine_.catalog());
  }

 private:
  Engine& engine_;
  Catalog* catalog_ = nullptr;
};

class Finder {
 public:
  Finder(const Statement& statement, LazyCatalog& catalog, Lexis lexis)
      : params_(statement.params), tokens_(tokenize(statement.sql, lexis)), catalog_(catalog) {}

  void find_dates(std::vector<DateComparison>& found) {
    index_scopes();

    size_t list_start = 0;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (at(i).is("(")) list_start = i;
      const std::optional<std::string> text = text_at(i);
      if (text ? !starts_with_date(*text) : !is_date_expression(i)) continue;
      const size_t first = at(i - 1).is_any({"date", "timestamp"}) ? i - 1 : i;
      const bool is_list_item = at(first - 1).is_any({"(", ","}) && at(list_start - 1).is("in");
      auto [column, operation] = find_left_operand(is_list_item ? list_start : first);
      if (operation.empty()) std::tie(column, operation) = find_right_operand(i);
      if (operation.empty() || (operation == "=" && at(column - 1).is_any({"set", ","}))) continue;
      DateComparison comparison{.text = text.value_or(""),
                                .is_equality = has_name({"=", "==", "is", "in"}, operation)};
      if (resolve_in_scope(column, comparison)) found.push_back(std::move(comparison));
    }
  }

  std::vector<Comparison> find(size_t most) {
    std::vector<Comparison> found;
    bool assigning = false;
    for (size_t i = 0, tried = 0; i < tokens_.size() && found.size() < most && tried < kMostTried;
         ++i) {
      if (at(i).is_any({"set", "where", ";"})) assigning = at(i).is("set");
      std::optional<std::string> text = text_at(i);
      if (!text || assigning) continue;
      ++tried;
      Comparison comparison{.text = std::move(*text)};
      if (resolve(column_compared_with(i, comparison), comparison))
        found.push_back(std::move(comparison));
    }
    return found;
  }

 private:
  /// One statement, one arm of a compound SELECT, or one pair of parentheses.
  struct Scope {
    size_t parent;
    size_t statement;             ///< Its outermost scope.
    std::vector<size_t> sources;  ///< The indexes of the tokens that may name a table.
  };

  const Token& at(size_t i) const { return token_at(tokens_, i); }

  /// The index of the last part of a name such as `database.schema.table` that starts at `i`.
  size_t skip_qualifiers(size_t i) const {
    while (at(i + 1).is(".")) i += 2;
    return i;
  }

  void index_scopes() {
    scopes_ = {{kNoScope, 0}};
    size_t scope = 0;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const size_t parent = scopes_[scope].parent;
      if (at(i).is(")") && parent != kNoScope) scope = parent;
      if (at(i).is_any({"(", ";", "union", "except", "intersect"})) {
        scopes_.push_back({at(i).is("(") ? scope : parent,
                           at(i).is(";") ? scopes_.size() : scopes_[scope].statement});
        scope = scopes_.size() - 1;
      }
      token_scopes_.push_back(scope);
      std::vector<size_t>& sources = scopes_[scope].sources;
      const bool starts_source =
          at(i - 1).is_any({"from", "join", "update", "into", "using", "only"}) ||
          (at(i - 3).is("update") && at(i - 2).is("or")) || (at(i - 1).is(",") && !sources.empty());
      if (starts_source && at(i).kind != Token::Kind::symbol && sources.size() < kMaxSources)
        sources.push_back(skip_qualifiers(i));
      if (at(i).is("typeof"))
        type_checked_.emplace(scopes_[scope].statement, at(skip_qualifiers(i + 2)).as_name());
    }
  }

  bool is_date_expression(size_t i) const {
    if (at(i).is_any({"current_date", "current_timestamp"})) return true;
    if (!at(i + 1).is("(")) return false;
    return at(i).is_any({"date", "datetime"}) ||
           (at(i).is("strftime") && at(i + 2).text.starts_with("'%Y-"));
  }

  bool is_comparison_symbol(size_t i) const {
    return at(i).kind == Token::Kind::symbol && !at(i).text.empty() &&
           at(i).text.find_first_not_of("<>=!") == std::string_view::npos;
  }

  /// The index of the token before the operator that precedes `value`, and that operator, or "".
  std::pair<size_t, std::string> find_left_operand(size_t value) const {
    size_t i = value - 1;
    std::string operation;
    for (; is_comparison_symbol(i); --i) operation.insert(0, at(i).text);
    // Parentheses around a lone name, which are not those of a call.
    if (at(i).is(")") && at(i - 2).is("(") && at(i - 3).is_any({"where", "and", "or", "not", "("}))
      --i;
    if (!operation.empty()) return {i, operation};
    if (at(i).is("and") && at(i - 2).is("between")) i -= 2;
    if (!at(i).is_any({"between", "in", "like", "is"})) return {};
    if (at(i - 1).is("not")) return {i - 2, "not"};
    return {i - 1, at(i).as_name()};
  }

  /// The same for `value < column`.
  std::pair<size_t, std::string> find_right_operand(size_t value) const {
    size_t i = value + 1;
    if (at(value).kind == Token::Kind::symbol && at(i).text.begin() == at(value).text.end() &&
        at(i).kind == Token::Kind::word)
      ++i;
    if (at(i).is("(")) {
      while (i < tokens_.size() && i < value + kMaxCallTokens &&
             token_scopes_[i] != token_scopes_[value])
        ++i;
      ++i;
    }
    std::string operation;
    for (; is_comparison_symbol(i); ++i) operation += at(i).text;
    if (at(i).is("between")) operation = at(i++).as_name();
    i = skip_qualifiers(i);
    return {i, at(i + 1).is_any({"(", "|", "||", "::"}) ? "" : operation};
  }

  /// Finds the table of `column` as SQL does, from the innermost scope outwards.
  bool resolve_in_scope(size_t column, DateComparison& comparison) {
    if (at(column).kind == Token::Kind::symbol || at(column).kind == Token::Kind::string ||
        at(column - (at(column - 1).is(".") ? 3 : 1)).is_any({"|", "||", "::"})) {
      return false;
    }
    size_t scope = token_scopes_[column];
    if (type_checked_.contains({scopes_[scope].statement, at(column).as_name()})) return false;
    for (size_t depth = 0; scope != kNoScope && depth < kMaxScopeDepth;
         scope = scopes_[scope].parent, ++depth) {
      for (const size_t source : scopes_[scope].sources) {
        if (resolve_in_table(column, source, comparison)) return true;
      }
    }
    return false;
  }

  /// The text of a literal or a param. Must see every token in turn, to number the params.
  std::optional<std::string> text_at(size_t i) {
    const Token& token = at(i);
    if (token.kind == Token::Kind::string) return token.unquoted();
    if (!token.is_any({"?", ":", "@"}) && !token.text.starts_with('$')) return std::nullopt;
    const std::string_view digits = token.text.size() > 1 ? token.text.substr(1) : at(i + 1).text;
    size_t number = highest_param_ + 1;
    std::from_chars(digits.begin(), digits.end(), number);
    highest_param_ = std::max(highest_param_, number);
    if (number - 1 >= params_.size() || params_[number - 1].type != ValueType::text)
      return std::nullopt;
    return params_[number - 1].bytes;
  }

  /// The place of the name on the other side of the operator; past the end if there is none.
  size_t column_compared_with(size_t value, Comparison& comparison) const {
    size_t i = before_calls(value - 1);
    if (at(i).is(",") && at(before_calls(name_ending_at(i - 1) - 1) - 1)
                             .is_any({"rowtalk_contains", "contains", "strpos"})) {
      comparison.text = '%' + comparison.text + '%';
      comparison.is_pattern = true;
      return name_ending_at(i - 1);
    }
    while (at(i).is(",")) i -= 2;
    if (at(i).is("(") && at(i - 1).is("in")) {
      --i;
    } else if (!at(i).is_any({"=", "==", "is", "like", "ilike"})) {
      if (!at(value + 1).is("=")) return tokens_.size();
      return value + (at(value + 3).is(".") ? 4 : 2);
    }
    comparison.is_pattern = at(i).is_any({"like", "ilike"});
    return name_ending_at(i - 1);
  }

  /// Steps back from `i` over the starts of calls that hardly change a text.
  size_t before_calls(size_t i) const {
    while (at(i).is("(") && at(i - 1).is_any({"lower", "upper", "trim", "cast"})) i -= 2;
    return i;
  }

  /// Steps back from `i` over the ends of calls and casts.
  size_t name_ending_at(size_t i) const {
    while (at(i).is_any({"=", ")"}) || at(i - 1).is_any({"as", "::", "collate"})) {
      i -= at(i).kind == Token::Kind::symbol ? 1 : 2;
    }
    return i;
  }

  /// Finds the readable table, among those named, that has the column.
  bool resolve(size_t column, Comparison& comparison) const {
    if (at(column).kind == Token::Kind::symbol) return false;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (resolve_in_table(column, i, comparison)) return true;
    }
    return false;
  }

  /// Sets the table and column of `comparison` if the token at `i` names a table that has `column`.
  template <typename AnyComparison>
  bool resolve_in_table(size_t column, size_t i, AnyComparison& comparison) const {
    if (at(i).kind == Token::Kind::symbol || at(i).kind == Token::Kind::string) return false;
    const std::string prefix = at(column - 1).is(".") ? at(column - 2).as_name() : "";
    const std::string alias = at(i + (at(i + 1).is("as") ? 2 : 1)).as_name();
    if (!prefix.empty() && prefix != at(i).as_name() && prefix != alias) return false;
    const Table* table = table_named_at(tokens_, i, catalog_.get_catalog());
    if (table == nullptr || !table->readable) return false;
    // Of two names that differ only in case, an unquoted word means the lower-case one.
    const std::vector<std::string> names = table->column_names();
    auto name = std::ranges::find(
        names, at(column).kind == Token::Kind::word ? at(column).as_name() : at(column).unquoted());
    if (name == names.end()) name = std::ranges::find(names, at(column).as_name(), ascii_lower);
    if (name == names.end()) return false;
    comparison.table = table->name;
    comparison.column = *name;
    return true;
  }

  const std::vector<Value>& params_;
  std::vector<Token> tokens_;
  LazyCatalog& catalog_;
  std::vector<Scope> scopes_;
  std::vector<size_t> token_scopes_;
  std::set<std::pair<size_t, std::string>> type_checked_;  ///< Statements and column names.
  size_t highest_param_ = 0;
};

}  // namespace

std::vector<Comparison> find_text_comparisons(const Statement& statement, size_t max_count,
                                              Engine& engine) {
  LazyCatalog catalog(engine);
  return Finder(statement, catalog, engine.traits().lexis).find(max_count);
}

std::vector<DateComparison> find_date_comparisons(std::span<const Statement> statements,
                                                  Engine& engine) {
  LazyCatalog catalog(engine);
  std::vector<DateComparison> found;
  for (const Statement& statement : statements) {
    if (may_contain_date(statement))
      Finder(statement, catalog, engine.traits().lexis).find_dates(found);
  }
  return found;
}

}  // namespace rowtalk
