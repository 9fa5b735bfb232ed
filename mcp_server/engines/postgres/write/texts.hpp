#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../literals.hpp"

/// The text in which values travel to PostgreSQL and back.
namespace rowtalk::postgres {

/// The fields of a row, as PostgreSQL prints them.
struct Texts : std::vector<std::optional<std::string>> {
  const std::string& text(size_t field) const { return at(field).value(); }
  int64_t number(size_t field) const { return std::stoll(text(field)); }
  bool flag(size_t field) const { return at(field) == "t"; }
};

/// The fields of a record as text.
Texts fields_in(std::string_view record);

/// The rows in what `query_to_xml` makes of a query whose one column, `r`, is a record as text.
std::vector<Texts> records_in(std::string_view xml);

/// Every run of digits in `text`, such as an array of numbers or of `ctid`s.
std::vector<uint64_t> numbers_in(std::string_view text);

/// `text` as an SQL constant, whatever `standard_conforming_strings` is.
std::string literal(std::string_view text);

/// Adds `values` to `params`, and returns their marks.
std::vector<std::string> marks_for(std::vector<std::string> values,
                                   std::vector<std::string>& params);

}  // namespace rowtalk::postgres
