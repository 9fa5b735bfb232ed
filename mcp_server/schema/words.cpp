#include "words.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <utility>

#include "base/nearest.hpp"
#include "base/text.hpp"

namespace rowtalk {
namespace {

constexpr std::string_view kFillers =
    "a about after all also an and any are as at be been before between both but by can could did "
    "do does each ever every for from had has have how i if in into is it its many me more most "
    "much my no not of on only or other our over per please s so some than that the their them "
    "there these they this those to under us was we were what when where which who whom whose why "
    "will with within without would you your";

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }

enum class Sort { separator, letter, ideograph };

/// Judges a character by its first bytes, which is enough to tell the blocks of punctuation.
Sort sort_of(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) {
    return is_lower(text[0]) || is_upper(text[0]) || is_digit(text[0]) ? Sort::letter
                                                                       : Sort::separator;
  }
  if (lead == 0xc2 || lead == 0xe2 || text.starts_with("\xe3\x80") ||
      text.starts_with("\xef\xbc")) {
    return Sort::separator;
  }
  return lead >= 0xe3 && lead <= 0xe9 ? Sort::ideograph : Sort::letter;
}

enum class Script { segmented, han, hiragana, katakana, hangul, southeast_asian };

/// The first code point of `text` if it takes three bytes, as all of those scripts do; else 0.
char32_t decode_three_bytes(std::string_view text) {
  if (text.size() < 3 || (text[0] & 0xf0) != 0xe0) return 0;
  return static_cast<char32_t>((text[0] & 0x0f) << 12 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f));
}

Script get_script(std::string_view text) {
  const char32_t code = decode_three_bytes(text);
  const auto is_in = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (is_in(0x3040, 0x309f)) return Script::hiragana;
  if (is_in(0x30a0, 0x30ff)) return Script::katakana;
  if (is_in(0x3400, 0x9fff)) return Script::han;
  if (is_in(0xac00, 0xd7a3)) return Script::hangul;
  return is_in(0x0e00, 0x0eff) || is_in(0x1000, 0x109f) || is_in(0x1780, 0x17ff)
             ? Script::southeast_asian
             : Script::segmented;
}

/// The length in bytes of the first character of unsegmented `text`, with its combining marks.
size_t get_character_length(std::string_view text) {
  size_t length = 3;
  while (get_script(text.substr(length)) == Script::southeast_asian &&
         fold_case_and_accents(text.substr(length, 3)).empty()) {
    length += 3;
  }
  return length;
}

bool cut_ending(std::string& word, std::string_view ending, size_t least_left) {
  if (word.size() < ending.size() + least_left || !word.ends_with(ending)) return false;
  word.resize(word.size() - ending.size());
  return true;
}

uint32_t letters_in(std::string_view word) {
  uint32_t letters = 0;
  for (const char byte : word) letters |= 1U << (static_cast<unsigned char>(byte) % 32);
  return letters;
}

}  // namespace

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  words.reserve(4);
  for (Sort previous = Sort::separator; !text.empty();) {
    const Sort sort = sort_of(text);
    size_t length = 1;
    while (length < text.size() && (text[length] & 0xc0) == 0x80) ++length;
    if (sort == Sort::letter && previous == Sort::letter) {
      words.back() = {words.back().data(), words.back().size() + length};
    } else if (sort != Sort::separator) {
      words.push_back(text.substr(0, length));
    }
    previous = sort;
    text.remove_prefix(length);
  }
  return words;
}

std::vector<std::string_view> split_search_words(std::string_view text) {
  if (std::ranges::none_of(text, [](char byte) { return (byte & 0xf0) == 0xe0; }))
    return split_words(text);
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const Script script = get_script(text);
    size_t end = 0;
    while (end < text.size() && get_script(text.substr(end)) == script)
      end += script == Script::segmented ? 1 : 3;
    std::string_view run = text.substr(0, end);
    text.remove_prefix(end);
    if (script == Script::segmented) {
      std::ranges::copy(split_words(run), std::back_inserter(words));
      continue;
    }
    size_t length = get_character_length(run);
    if (length == run.size()) words.push_back(run);
    while (length < run.size()) {
      const size_t next_length = get_character_length(run.substr(length));
      words.push_back(run.substr(0, length + next_length));
      run.remove_prefix(std::exchange(length, next_length));
    }
  }
  return words;
}

bool is_unsegmented(std::string_view word) { return get_script(word) != Script::segmented; }

bool is_approximate_match(std::string_view term, std::string_view stem) {
  return is_unsegmented(stem) ? term.starts_with(stem) : is_typo(term, stem);
}

std::string stem_of(std::string_view word) {
  constexpr auto kIrregular = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"people", "person"}, {"children", "child"}, {"men", "man"}, {"women", "woman"}});
  std::string stem = fold_case_and_accents(word);
  for (const auto& [plural, singular] : kIrregular) {
    if (stem == plural) return std::string(singular);
  }
  if (stem == "note" || stem == "notes") return "note";  // The regular stem is the filler "not".
  // The stem need not be a word. It need only be the same for "city" and "cities", "status" and
  // "statuses", "ship" and "shipped".
  if (!stem.ends_with("ss")) cut_ending(stem, "s", 2);
  if (cut_ending(stem, "ing", 4) || cut_ending(stem, "ed", 3)) {
    const char last = stem.back();
    if (last == stem[stem.size() - 2] && last != 'l' && last != 's') stem.pop_back();
  }
  cut_ending(stem, "e", 3);
  if (!stem.ends_with("ss")) cut_ending(stem, "s", 3);
  if (cut_ending(stem, "y", 3)) stem += 'i';
  return stem;
}

std::string search_key(std::string_view text) {
  std::string key;
  for (const std::string_view word : split_search_words(text)) key.append(stem_of(word)) += ' ';
  return key;
}

std::vector<std::string> name_stems(std::string_view name) {
  std::vector<std::string> stems;
  for (const std::string_view word : split_search_words(name)) {
    size_t start = 0;
    for (size_t i = 1; i < word.size(); ++i) {
      const bool ends_acronym = i + 2 < word.size() && is_lower(word[i + 1]);
      if (!is_upper(word[i]) || (is_upper(word[i - 1]) && !ends_acronym)) continue;
      stems.push_back(stem_of(word.substr(start, i - start)));
      start = i;
    }
    stems.push_back(stem_of(word.substr(start)));
  }
  return stems;
}

bool name_has_any(std::string_view name, const std::vector<std::string>& stems) {
  std::string letters(name);
  std::ranges::replace_if(letters, [](char byte) { return byte >= '0' && byte <= '9'; }, '_');
  const std::vector<std::string> words = name_stems(letters);
  return std::ranges::find_first_of(words, stems) != words.end();
}

bool is_filler(std::string_view stem) {
  static const auto kStems = [] {
    const std::vector<std::string> stems = name_stems(kFillers);
    return std::set<std::string, std::less<>>(stems.begin(), stems.end());
  }();
  // One hiragana character by itself is a particle or an inflection.
  return kStems.contains(stem) || (stem.size() == 3 && get_script(stem) == Script::hiragana);
}

bool is_filler_word(std::string_view word) {
  if (is_unsegmented(word)) return is_filler(word);
  static const std::vector<std::string_view> kWords = split_words(kFillers);
  return std::ranges::find(kWords, ascii_lower(word)) != kWords.end();
}

bool is_typo(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  if (a.size() < 4 || a[0] != b[0] || is_unsegmented(a)) return false;
  const size_t allowed = b.size() >= 9 ? 2 : 1;
  if (b.size() - a.size() > allowed) return false;
  // An edit changes at most two of the letters in use, which rules out most pairs cheaply. Among
  // short words, one that has other letters is more likely another word: "cart" and "card".
  const auto differing = static_cast<size_t>(std::popcount(letters_in(a) ^ letters_in(b)));
  if (differing > (b.size() == 4 ? 0 : 2 * allowed) || has_digit(a) || has_digit(b)) return false;
  return edit_distance(a, b) <= allowed;
}

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

}  // namespace rowtalk
