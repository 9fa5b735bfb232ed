#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rowtalk {

/// The numbers are stored in journals.
enum class ValueType : uint8_t {
  null = 0,
  integer = 1,
  real = 2,
  text = 3,
  blob = 4,
  // Only engines with `Traits::rich_values` give or are given these.
  boolean = 5,  ///< `integer` is 1 or 0.
  decimal = 6,  ///< `bytes` is a number as JSON spells it, or NaN, Infinity or -Infinity.
  list = 7,     ///< `bytes` is its values, packed (see packing.hpp).
  record = 8,   ///< `bytes` is each field's name as text and then its value, packed.
};

/// One database value, exactly. Only the member that `type` names has meaning. Text is whatever
/// bytes the database holds, which need not be UTF-8.
template <typename Bytes>
struct BasicValue {
  ValueType type = ValueType::null;
  int64_t integer = 0;
  double real = 0;
  Bytes bytes;

  static BasicValue of_integer(int64_t number) { return {ValueType::integer, number}; }
  static BasicValue of_real(double number) { return {ValueType::real, 0, number}; }
  static BasicValue of_text(Bytes text) { return {ValueType::text, 0, 0, std::move(text)}; }
  static BasicValue of_blob(Bytes blob) { return {ValueType::blob, 0, 0, std::move(blob)}; }
  static BasicValue of_boolean(bool truth) { return {ValueType::boolean, truth ? 1 : 0}; }
  static BasicValue of_decimal(Bytes text) { return {ValueType::decimal, 0, 0, std::move(text)}; }
  static BasicValue of_list(Bytes packed) { return {ValueType::list, 0, 0, std::move(packed)}; }
  static BasicValue of_record(Bytes packed) { return {ValueType::record, 0, 0, std::move(packed)}; }

  bool is_null() const { return type == ValueType::null; }
  BasicValue<std::string_view> view() const { return {type, integer, real, bytes}; }
  bool operator==(const BasicValue&) const = default;
};

using Value = BasicValue<std::string>;

/// A Value that borrows its bytes.
using Cell = BasicValue<std::string_view>;

/// The shortest text that reads back as the finite `number`, with a fraction or an exponent.
void append_real(std::string& out, double number);

/// The value much as SQL would spell it, for people to read. Long values are cut at `max_bytes`.
std::string display(const Cell& cell, size_t max_bytes);

}  // namespace rowtalk
