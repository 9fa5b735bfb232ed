#include "filters.hpp"

#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "json_values.hpp"

namespace rowtalk {
namespace {

struct Operator {
  std::string_view name;
  std::string_view symbol;  ///< Another spelling, and for the comparisons their SQL.
};

constexpr auto kOperators = std::to_array<Operator>({{"eq", "="},
                                                     {"ne", "!="},
                                                     {"gt", ">"},
                                                     {"gte", ">="},
                                                     {"lt", "<"},
                                                     {"lte", "<="},
                                                     {"in", "in"},
                                                     {"not_in", "not in"},
                                                     {"like", "like"},
                                                     {"contains", "contains"}});

const Operator& operator_named(const std::string& spelling, const std::string& column) {
  std::string name = ascii_lower(trim(spelling));
  if (name.starts_with('$')) name.erase(0, 1);
  if (name == "==") name = "=";
  if (name == "<>") name = "!=";
  if (name == "nin") name = "not_in";
  std::vector<std::string> names;
  for (const Operator& each : kOperators) {
    if (each.name == name || each.symbol == name) return each;
    names.emplace_back(each.name);
  }
  fail(ErrorKind::invalid, R"(In "{}": there is no operator "{}". The operators are: {}.)", column,
       abbreviate(spelling, 60), join(names, ", "));
}

/// The conditions on one column.
class Condition {
 public:
  Condition(SqlBuilder& builder, const Column& column, const Engine& engine)
      : builder_(builder),
        name_(column.name),
        column_(comparable(column)),
        compared_as_(column.compared_as),
        is_nested_(column.is_nested),
        engine_(engine) {}

  void append(const Json& condition) {
    if (condition.is_array()) {
      // Either reading could be meant, and the wrong one would match other rows.
      if (is_nested_)
        refuse(R"(say {"eq": [...]} for that one value, or {"in": [...]} for any of several)");
      return membership(condition, false);
    }
    if (!condition.is_object() || is_tagged_value(condition))
      return apply(kOperators[0], condition);
    if (condition.empty()) refuse("the condition is empty. Give a value or an operator");
    std::string_view joint;
    for (const auto& [spelling, operand] : condition.items()) {
      builder_.sql(std::exchange(joint, " AND "));
      apply(operator_named(spelling, name_), operand);
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    fail(ErrorKind::invalid, "In \"{}\": {}.", name_, why);
  }

  /// Appends `sql`, and then a value of the type that the column is compared as.
  void compare(std::string_view sql, Value value) {
    builder_.sql(sql).sql(compared_as_.empty() ? "" : "CAST(").value(std::move(value));
    if (!compared_as_.empty()) builder_.sql(" AS " + compared_as_ + ')');
  }

  void apply(const Operator& op, const Json& operand) {
    if (op.name == "in" || op.name == "not_in") {
      // Taken for one value, the text of a list would make not_in match every row.
      const bool is_text =
          operand.is_string() && trim(operand.get_ref<const std::string&>()).starts_with('[');
      const Json list = is_text ? parse_json(operand.get<std::string>()) : operand;
      if (!list.is_array()) refuse(fmt::format("{} takes an array, such as [1, 2]", op.name));
      return membership(list, op.name == "not_in");
    }
    const bool takes_text = op.name == "like" || op.name == "contains";
    if (operand.is_array() && (!is_nested_ || takes_text))
      refuse(fmt::format("{} takes one value. For a list use in or not_in", op.name));
    if (op.name == "eq" || op.name == "ne")
      return membership(Json::array({operand}), op.name == "ne");
    if (operand.is_null())
      refuse(fmt::format("{} cannot compare with null. Use eq or ne", op.name));

    Value value = decode_value(operand, name_, engine_.traits());
    if (!takes_text) {
      return compare(fmt::format("{} {} ", column_, op.symbol), std::move(value));
    }
    if (value.type == ValueType::record) refuse(fmt::format("{} takes a string", op.name));
    if (op.name == "contains" && value.bytes.empty() && !operand.is_number() &&
        !operand.is_boolean())
      refuse("contains needs some text, or it would match every row");
    const std::string sql = op.name == "like" ? engine_.like_condition(quote_name(name_))
                                              : engine_.contains_condition(quote_name(name_));
    const size_t mark = sql.rfind('?');
    builder_.sql(sql.substr(0, mark)).value(std::move(value)).sql(sql.substr(mark + 1));
  }

  /// Unlike SQL, treats NULL as one more value: a row that is NULL is not in ["a"], and is in
  /// [null].
  void membership(const Json& list, bool negated) {
    if (negated && list.empty()) refuse("not_in needs some values, or it would match every row");
    std::vector<Value> values;
    for (const Json& each : list) {
      if (!each.is_null()) values.push_back(decode_value(each, name_, engine_.traits()));
    }
    const bool matches_null = (values.size() < list.size()) != negated;
    if (values.empty()) {
      builder_.sql(list.empty() ? "1 = 0" : column_ + (matches_null ? " IS NULL" : " IS NOT NULL"));
      return;
    }
    builder_.sql(matches_null ? "(" : "").sql(column_);
    if (values.size() == 1) {
      compare(negated ? " <> " : " = ", std::move(values[0]));
    } else {
      std::string_view joint = negated ? " NOT IN (" : " IN (";
      for (Value& value : values) compare(std::exchange(joint, ", "), std::move(value));
      builder_.sql(")");
    }
    if (matches_null) builder_.sql(" OR " + column_ + " IS NULL)");
  }

  SqlBuilder& builder_;
  const std::string& name_;
  std::string column_;
  const std::string& compared_as_;
  bool is_nested_;
  const Engine& engine_;
};

}  // namespace

void append_filters(SqlBuilder& builder, const Json& filters, const Table& table,
                    const Engine& engine) {
  std::string_view joint = " WHERE ";
  for (const auto& [name, condition] : filters.items()) {
    builder.sql(std::exchange(joint, " AND "));
    Condition(builder, table.column(name), engine).append(condition);
  }
}

}  // namespace rowtalk
