#pragma once

#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// PostgreSQL's text for numbers, `bytea`, arrays and composite values (its manual, sections 8.4.1,
/// 8.15.6 and 8.16.6).
namespace rowtalk::postgres {

/// 0 if `text` is no number.
template <typename Number>
Number number_in(std::string_view text) {
  Number number{};
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// Between bytes and `\x00ff`.
std::string bytea_in(std::string_view text);
std::string bytea_text(std::string_view bytes);

struct Element {
  std::optional<std::string> text;  ///< Without quotes and escapes. Nothing for NULL.
  bool is_array = false;            ///< An inner dimension, in its braces.
};

/// Visits the elements of `{a,b}`, as the server spells it.
void for_each_element(std::string_view array, char delimiter,
                      const std::function<void(const Element&)>& visit);

/// The fields of `(a,b)`, as the server spells it.
std::vector<Element> record_fields(std::string_view record);

/// The elements of a flat array that has no NULL.
std::vector<std::string> texts_in(std::string_view array);

/// Appends `text` as an element or a field.
void append_quoted(std::string& out, std::string_view text);

/// Builds the text of a flat array.
class ArrayText {
 public:
  void add(std::optional<std::string_view> element);
  std::string finish() && { return std::move(text_ += '}'); }

 private:
  std::string text_ = "{";
};

/// `{"a","b"}`
std::string array_of(const auto& texts) {
  ArrayText array;
  for (const auto& text : texts) array.add(text);
  return std::move(array).finish();
}

}  // namespace rowtalk::postgres
