#include "request_text.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "question.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

using Word = RequestText::Word;

constexpr size_t kMaxShortRequestWords = 4;

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

/// Whether the lower-case `prefix` of a request ends with a phrase that introduces an example.
bool ends_with_example_marker(std::string_view prefix) {
  constexpr auto kMarkers = std::to_array<std::string_view>(
      {"e.g", " eg", "(eg", "for example", "for instance", "such as", "(like", "formatted like",
       "in the format", "(example"});
  return std::ranges::any_of(kMarkers, [&](auto marker) { return prefix.ends_with(marker); });
}

bool continues_token(const Word& previous, const Word& word) {
  if (word.separator == "@") return true;
  if (word.separator.size() != 1) return false;
  if (word.separator == "." && previous.separator == "@") return true;
  return contains_any(word.separator, {".", ",", "-", "/", ":"}) && has_digit(word.text) &&
         has_digit(previous.text);
}

}  // namespace

RequestText::RequestText(std::string_view text) {
  text = utf8_prefix(text, Question::kMaxTextBytes);
  const std::string lower = ascii_lower(text);
  const std::vector<std::string_view> parts = split_search_words(text);
  const auto is_lower = [](char byte) { return byte >= 'a' && byte <= 'z'; };
  // Not so in upper case or title case, but a short request may be only a verb and a name.
  const bool is_case_informative =
      parts.size() <= kMaxShortRequestWords
          ? std::ranges::any_of(text, is_lower)
          : std::ranges::any_of(parts, is_lower, [](std::string_view part) { return part[0]; });
  size_t previous_end = 0;
  bool is_quoted = false;
  bool is_in_example = false;
  for (const std::string_view part : parts) {
    const auto start = static_cast<size_t>(part.data() - text.data());
    Word word{part, text.substr(previous_end, start - std::min(start, previous_end)),
              stem_of(part)};
    const std::string_view separator = word.separator;
    const Word& previous = get_word(words.size() - 1);
    word.is_filler = word.stem.empty() || is_filler_word(part);
    word.continues_token = !words.empty() && continues_token(previous, word);
    // "For example, delete Oslo" is the request itself.
    const bool follows_marker =
        ends_with_example_marker(std::string_view(lower).substr(0, previous_end)) &&
        !get_word(words.size() - 2).is_sentence_start;
    const bool follows_abbreviation = follows_marker || is_listed(previous.text, "mr mrs ms dr st");
    word.is_sentence_start = words.empty() || (!follows_abbreviation &&
                                               contains_any(separator, {". ", "? ", "! ", "\n"}));
    word.is_capitalized =
        is_case_informative && !word.is_sentence_start && part != "I" && fold_case(part) != part;
    if (words.empty() || separator != "'") {  // Between two words, that is an apostrophe.
      if (contains_any(separator, {"'", "\"", "`", "”", "’", "」"})) is_quoted = false;
      for (const std::string_view mark : {"'", "\"", "`", "“", "‘", "「"})
        is_quoted = is_quoted || separator.ends_with(mark);
    }
    word.is_quoted = is_quoted;
    // A comma continues an example only as a list of names, numbers or quotations.
    const bool ends_clause = contains_any(separator, {")", ";"}) || word.is_sentence_start ||
                             (contains_any(separator, {", "}) && !word.is_capitalized &&
                              !is_quoted && !has_digit(part) && !is_listed(part, "and or"));
    word.is_in_example = is_in_example = follows_marker || (is_in_example && !ends_clause);
    previous_end = start + part.size();
    words.push_back(std::move(word));
  }
}

const Word& RequestText::get_word(size_t index) const {
  static const Word kEmptyWord;
  return index < words.size() ? words[index] : kEmptyWord;
}

bool is_listed(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(' '));
    if (equal_ignoring_ascii_case(item, word)) return true;
    list.remove_prefix(std::min(item.size() + 1, list.size()));
  }
  return false;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace rowtalk
