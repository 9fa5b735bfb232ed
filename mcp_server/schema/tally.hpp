#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "engines/value.hpp"
#include "schema/secret_columns.hpp"

namespace rowtalk {

/// Longer text is prose, not a value that someone would filter by, and is not searched.
inline constexpr size_t kMaxSearchedBytes = 120;

/// Whether a declared type is one for character strings.
bool is_text_type(std::string_view type);

/// The approximate value of an integer, real or decimal; otherwise 0.
double get_number(const Cell& cell);

/// Whether `text` has the look of an email address.
bool is_address(std::string_view text);

/// Counts the values of one column, and decides what may be said of them unasked. That is the
/// whole of the privacy rule: short values that three rows share, and ranges of numbers and dates.
class Tally {
 public:
  void add(const Cell& cell);

  /// Such as `'Tea', 'Coffee', …`, the commonest first, if the column has few values; else "".
  std::string common_values() const;

  /// Such as `0.99 to 1.99`, if it has only numbers; else "".
  std::string number_range() const;

  /// Each different text of up to kMaxSearchedBytes, the commonest first. They live in the Tally.
  std::vector<std::string_view> texts() const;

  bool has_long_text() const { return has_long_text_; }

  const std::vector<double>& get_numbers() const { return numbers_; }

  /// Pairs of each text in `texts()` and its number of rows, in no order.
  const auto& get_text_counts() const { return texts_; }

  /// The number of rows with text of any length.
  size_t get_text_count() const { return text_count_; }

  /// The ends of a range of one or two values would be those values themselves.
  bool may_show_range() const;

 private:
  size_t values_ = 0;
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  boost::unordered_flat_map<std::string, size_t, Hash, std::equal_to<>> texts_;
  std::optional<std::pair<Value, Value>> range_;
  std::vector<double> numbers_;
  size_t text_count_ = 0;
  bool has_long_text_ = false;
};

}  // namespace rowtalk
