#include "tally.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace rowtalk {
namespace {

constexpr size_t kLeastRowsToList = 3;
constexpr size_t kLongestListed = 30;  ///< An MD5 hash, the shortest in common use, has 32.
constexpr size_t kMostVariety = 30;
constexpr size_t kMostListed = 25;

long double number_of(const auto& value) {
  return value.type == ValueType::integer ? static_cast<long double>(value.integer) : value.real;
}

/// A number that outlasts its row. A decimal gets its rough size in `real`.
Value kept_number(const Cell& cell) {
  Value number{cell.type, cell.integer, cell.real, std::string(cell.bytes)};
  std::from_chars(cell.bytes.begin(), cell.bytes.end(), number.real);
  return number;
}

}  // namespace

bool is_text_type(std::string_view type) {
  const std::string lower = ascii_lower(type);
  return std::ranges::any_of(std::array{"char", "text", "clob", "string"}, [&](const char* part) {
    return lower.find(part) != std::string::npos;
  });
}

double get_number(const Cell& cell) {
  if (cell.type == ValueType::integer) return static_cast<double>(cell.integer);
  return cell.type == ValueType::decimal ? kept_number(cell).real : cell.real;
}

bool is_address(std::string_view text) {
  const size_t at = text.find('@');
  return at != 0 && at != std::string_view::npos && text.find('.', at) != std::string_view::npos;
}

void Tally::add(const Cell& cell) {
  if (!cell.is_null()) ++values_;
  if (cell.type == ValueType::text) ++text_count_;
  if (cell.type == ValueType::integer || cell.type == ValueType::real ||
      cell.type == ValueType::decimal) {
    const Value number = kept_number(cell);
    if (std::isnan(number.real)) return;
    numbers_.push_back(static_cast<double>(number_of(number)));
    if (!range_) range_.emplace(number, number);
    if (number_of(number) < number_of(range_->first)) range_->first = number;
    if (number_of(number) > number_of(range_->second)) range_->second = number;
  } else if (cell.type == ValueType::text && cell.bytes.size() > kMaxSearchedBytes) {
    has_long_text_ = true;
  } else if (cell.type == ValueType::text) {
    const auto known = texts_.find(cell.bytes);
    ++(known != texts_.end() ? known : texts_.emplace(cell.bytes, 0).first)->second;
  }
}

bool Tally::may_show_range() const { return values_ >= kLeastRowsToList; }

std::string Tally::common_values() const {
  if (texts_.size() > kMostVariety) return {};
  std::vector<std::string> listed;
  for (const std::string_view text : texts()) {
    if (texts_.find(text)->second < kLeastRowsToList || listed.size() == kMostListed) break;
    if (text.size() > kLongestListed || is_address(text)) continue;
    listed.push_back(display(Cell::of_text(text), kLongestListed));
  }
  const bool is_whole = listed.size() == texts_.size() && !has_long_text_ && !range_;
  if (!listed.empty() && !is_whole) listed.emplace_back("…");
  return join(listed, ", ");
}

std::string Tally::number_range() const {
  if (!range_ || !may_show_range() || !texts_.empty() || has_long_text_) return {};
  const auto& [least, most] = *range_;
  std::string text = display(least.view(), 0);
  if (least != most) text += " to " + display(most.view(), 0);
  return text;
}

std::vector<std::string_view> Tally::texts() const {
  std::vector<std::pair<size_t, std::string_view>> counted;
  counted.reserve(texts_.size());
  for (const auto& [text, count] : texts_) counted.emplace_back(~count, text);
  std::ranges::sort(counted);
  std::vector<std::string_view> texts(counted.size());
  std::ranges::transform(counted, texts.begin(), [](const auto& each) { return each.second; });
  return texts;
}

}  // namespace rowtalk
