#include "parameters.hpp"

#include <algorithm>
#include <cmath>

#include "engines/tokens.hpp"

namespace rowtalk::postgres {
namespace {

constexpr size_t kMostParams = 65'535;

bool is_numbered_mark(const Token& token) {
  return token.kind == Token::Kind::word && token.text.starts_with('$');
}

bool wants_operand(const Token& word) {
  return word.is_any({"all",    "and",     "between",   "both",    "by",    "case",      "distinct",
                      "else",   "escape",  "first",     "for",     "from",  "groups",    "having",
                      "ilike",  "in",      "leading",   "like",    "limit", "next",      "not",
                      "offset", "on",      "or",        "placing", "range", "returning", "rows",
                      "select", "similar", "symmetric", "then",    "to",    "trailing",  "variadic",
                      "when",   "where",   "zone"});
}

bool is_mark(const std::vector<Token>& tokens, size_t i, bool follows_mark) {
  const Token& before = token_at(tokens, i - 1);
  if (before.kind == Token::Kind::word) {
    return wants_operand(before) && !token_at(tokens, i - 2).is(".") &&
           token_at(tokens, i + 1).kind != Token::Kind::string;
  }
  const bool is_path_operator = before.is("@") && before.text.end() == tokens[i].text.begin();
  return before.kind == Token::Kind::symbol && !before.is_any({")", "]"}) && !follows_mark &&
         !is_path_operator;
}

bool is_int4(const Value& value) { return value.integer == static_cast<int32_t>(value.integer); }

Oid type_as_literal(const Value& value) {
  switch (value.type) {
    case ValueType::integer:
      return is_int4(value) ? kInt4 : kInt8;
    case ValueType::real:
    case ValueType::decimal:
      return kNumeric;
    case ValueType::boolean:
      return kBool;
    case ValueType::blob:
      return kBytea;
    default:
      return 0;
  }
}

/// Whether some integer column could not hold it.
bool is_unusual_number(const Value& value) {
  if (value.type == ValueType::integer) return value.integer != static_cast<int16_t>(value.integer);
  return value.type == ValueType::real || value.type == ValueType::decimal;
}

/// How many marks stand before the WHERE of a built statement.
size_t marks_before_filters(std::string_view sql) {
  size_t count = 0;
  while (const auto token = next_token(sql, Lexis::postgres)) {
    if (token->is("where")) break;
    if (is_numbered_mark(*token)) ++count;
  }
  return count;
}

}  // namespace

std::string number_marks(std::string_view sql) {
  if (sql.find('?') == std::string_view::npos) return std::string(sql);
  const std::vector<Token> tokens = tokenize(sql, Lexis::postgres);
  if (std::ranges::any_of(tokens, is_numbered_mark)) return std::string(sql);
  std::string numbered;
  const char* copied = sql.begin();
  bool was_mark = false;
  for (size_t i = 0, count = 0; i < tokens.size(); ++i) {
    was_mark = tokens[i].is("?") && is_mark(tokens, i, was_mark);
    if (!was_mark) continue;
    numbered.append(copied, tokens[i].text.begin()).append(fmt::format(" ${} ", ++count));
    copied = tokens[i].text.end();
  }
  return numbered.append(copied, sql.end());
}

Query Binder::bind(std::string sql, const std::vector<Value>& params, bool is_built) {
  if (params.size() > kMostParams) {
    fail(ErrorKind::invalid, "PostgreSQL takes at most {} values in one statement.", kMostParams);
  }
  Query query{std::move(sql), std::vector<Parameter>(params.size())};
  const bool has_unusual = is_built && std::ranges::any_of(params, is_unusual_number);
  const size_t first_filter = has_unusual ? marks_before_filters(query.sql) : params.size();
  bool needs_types = false;
  for (size_t i = 0; i < params.size(); ++i) {
    const ValueType type = params[i].type;
    if (!is_built) query.params[i].type = type_as_literal(params[i]);
    needs_types |= type == ValueType::list || type == ValueType::record ||
                   (is_built && type == ValueType::real) ||
                   (i >= first_filter && is_unusual_number(params[i]));
  }
  const std::vector<Oid>* wanted = needs_types ? &wanted_types(query) : nullptr;
  for (size_t i = 0; i < params.size(); ++i) {
    if (params[i].is_null()) continue;
    const Type& type = types_[wanted == nullptr ? 0 : (*wanted)[i]];
    query.params[i].text = types_.encode(type, params[i].view());
    // An integer column can be compared with 2.5, though it must not be set to it.
    if (i >= first_filter && type.kind == Type::Kind::integer && is_unusual_number(params[i])) {
      query.params[i].type = type_as_literal(params[i]);
    }
  }
  return query;
}

const std::vector<Oid>& Binder::wanted_types(const Query& query) {
  if (const auto known = wanted_.find(query.sql); known != wanted_.end()) return known->second;
  const Result shape = connection_.fetch_one({query.sql, query.params, Query::Mode::described});
  std::vector<Oid> oids(query.params.size());
  for (int i = 0; Oid & oid : oids) oid = shape.parameter_type(i++);
  types_.learn(oids);
  return wanted_[query.sql] = std::move(oids);
}

}  // namespace rowtalk::postgres
