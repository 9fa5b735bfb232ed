#include "shapes.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "base/text.hpp"
#include "tally.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

using Texts = std::vector<std::string_view>;

constexpr size_t kMaxSampledTexts = 64;
constexpr size_t kMinTexts = 3;
constexpr size_t kMaxShapeBytes = 28;
constexpr size_t kMaxLiteralBytes = 5;
constexpr size_t kMaxListItemBytes = 12;
constexpr size_t kMaxListItems = 3;

enum class Category : char { digit = '#', letter = 'x', punctuation = '.' };

Category get_category(std::string_view text) {
  const auto byte = static_cast<unsigned char>(text[0]);
  if (std::isdigit(byte) != 0) return Category::digit;
  // These lead bytes start currency signs, degrees, dashes and other symbols.
  const bool is_letter = byte < 0x80 ? std::isalpha(byte) != 0 : byte != 0xc2 && byte != 0xe2;
  return is_letter ? Category::letter : Category::punctuation;
}

bool is_continuation_byte(char byte) { return (byte & 0xc0) == 0x80; }

/// Runs of characters of one category.
Texts split_runs(std::string_view text) {
  Texts runs;
  while (!text.empty()) {
    size_t end = 1;
    while (end < text.size() && (is_continuation_byte(text[end]) ||
                                 get_category(text.substr(end)) == get_category(text)))
      ++end;
    runs.push_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  return runs;
}

std::string mask_run(std::string_view run) {
  const Category category = get_category(run);
  if (category == Category::punctuation) return std::string(run);
  std::string mask;
  for (const char byte : run) {
    if (!is_continuation_byte(byte))
      mask += byte >= 'A' && byte <= 'Z' ? 'X' : static_cast<char>(category);
  }
  return mask;
}

/// `rows` are texts with the same sequence of runs. Each run gets its most frequent mask.
std::string build_mask(const std::vector<Texts>& rows) {
  std::string mask;
  size_t masked_word_count = 0;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    const std::string_view run = rows[0][i];
    const bool is_word = get_category(run) == Category::letter;
    const auto is_same = [&](const Texts& row) { return row[i] == run; };
    if (is_word && rows.size() >= kMinTexts && run.size() <= kMaxLiteralBytes &&
        std::ranges::all_of(rows, is_same)) {
      mask += run;
      continue;
    }
    std::map<std::string, size_t> counts;
    for (const Texts& row : rows) ++counts[mask_run(row[i])];
    const auto& [most_frequent, count] =
        *std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; });
    // Upper-case codes of one length are a format; other words are not.
    if (is_word && (count < rows.size() || most_frequent.find('x') != std::string::npos))
      ++masked_word_count;
    mask += most_frequent;
  }
  const bool has_digits = mask.find('#') != std::string::npos;
  const bool has_symbols = mask.find_first_of(",;:/|_+=([") != std::string::npos;
  const bool is_code = masked_word_count == 0 && mask.size() <= 3;
  const bool is_informative = has_digits ? masked_word_count <= 1 : has_symbols || is_code;
  return is_informative && mask.size() <= kMaxShapeBytes ? printable(mask) : "";
}

/// The masks of the one or two most frequent sequences of runs, if they cover most of `texts`.
std::string describe_masks(const Texts& texts) {
  std::map<std::string, std::vector<Texts>> by_sequence;
  for (const std::string_view text : texts) {
    Texts runs = split_runs(text);
    std::string sequence;
    for (const std::string_view run : runs) {
      const Category category = get_category(run);
      sequence += category == Category::punctuation ? std::string(run)
                                                    : std::string(1, static_cast<char>(category));
    }
    by_sequence[sequence].push_back(std::move(runs));
  }
  std::multimap<size_t, const std::vector<Texts>*, std::greater<>> by_count;
  for (const auto& [sequence, rows] : by_sequence) by_count.emplace(rows.size(), &rows);
  std::vector<std::string> masks;
  size_t covered = 0;
  for (const auto& [count, rows] : by_count) {
    const std::string mask =
        masks.size() < 2 && count > 1 && 5 * count >= texts.size() ? build_mask(*rows) : "";
    if (mask.empty()) break;
    masks.push_back(enclose(mask, '\''));
    covered += count;
  }
  if (5 * covered < 3 * texts.size()) return {};
  return (10 * covered < 9 * texts.size() ? "mostly shaped " : "shaped ") + join(masks, " or ");
}

/// Lists of varying length, whose items come from a small vocabulary.
std::string describe_list(const Texts& texts, std::string_view separator) {
  std::map<std::string_view, size_t> text_counts;
  std::set<size_t> lengths;
  size_t list_count = 0;
  size_t item_count = 0;
  for (std::string_view text : texts) {
    std::set<std::string_view> items;
    for (size_t end = 0; end != std::string_view::npos;) {
      end = text.find(separator);
      items.insert(text.substr(0, end));
      if (end != std::string_view::npos) text.remove_prefix(end + separator.size());
    }
    for (const std::string_view item : items) ++text_counts[item];
    lengths.insert(items.size());
    list_count += items.size() > 1 ? 1 : 0;
    item_count += items.size();
  }
  if (list_count < 2 || 3 * list_count < texts.size() || lengths.size() < 2 ||
      3 * text_counts.size() > 2 * item_count)
    return {};
  std::vector<std::string> shown;
  for (const auto& [item, count] : text_counts) {
    if (count >= kMinTexts && item.size() <= kMaxListItemBytes && !has_digit(item) &&
        !is_address(item) && shown.size() < kMaxListItems)
      shown.push_back(display(Cell::of_text(item), kMaxListItemBytes));
  }
  // One separator between varying parts is likelier a date or "city, country".
  if (shown.empty() && *lengths.rbegin() < 3) return {};
  return fmt::format("list{} joined by '{}'",
                     shown.empty() ? "" : " of " + join(shown, ", ") + ", …", separator);
}

/// Digits with an optional sign and decimal point. A leading zero makes a code.
bool is_plain_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return has_digit(text) && text.find_first_not_of("0123456789.") == std::string_view::npos &&
         std::ranges::count(text, '.') <= 1 &&
         (text.size() == 1 || text[0] != '0' || text[1] == '.');
}

bool is_grouped_number(std::string_view text) {
  const Texts runs = split_runs(text);
  for (size_t i = 0; i < runs.size(); ++i) {
    if (runs[i] == "," && (i + 1 == runs.size() || runs[i + 1].size() != 3)) return false;
  }
  return has_digit(text) && text.find_first_not_of("0123456789,.") == std::string_view::npos &&
         std::ranges::count(text, '.') <= 1 && (text[0] != '0' || is_plain_number(text));
}

bool is_json(std::string_view text) {
  return (text.starts_with("{\"") && text.ends_with('}')) ||
         (text.starts_with("[\"") && text.ends_with(']'));
}

}  // namespace

std::string describe_shape(std::span<const std::string_view> texts) {
  Texts sample;
  for (size_t i = 0; i < texts.size(); i += texts.size() / kMaxSampledTexts + 1) {
    if (!texts[i].empty()) sample.push_back(texts[i]);
  }
  const auto is_typical = [&](const auto& predicate) {
    return 5 * static_cast<size_t>(std::ranges::count_if(sample, predicate)) >= 4 * sample.size();
  };
  if (sample.size() < 2 || is_typical(is_address)) return {};
  if (is_typical(is_json)) return "JSON text";
  if (is_typical(is_plain_number)) return "numbers as text";
  if (is_typical(is_grouped_number)) return "numbers as text, shaped '#,###'";
  for (const std::string_view separator : {", ", ",", "; ", ";", "|"}) {
    if (std::string list = describe_list(sample, separator); !list.empty()) return list;
  }
  return describe_masks(sample);
}

}  // namespace rowtalk
