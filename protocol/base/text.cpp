#include "base/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>
#include <utf8proc.h>

namespace rowtalk {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

struct Character {
  utf8proc_int32_t code;  ///< Negative if the bytes are not UTF-8.
  size_t length;
};

Character first_character(std::string_view text) {
  utf8proc_int32_t code = -1;
  const auto length = utf8proc_iterate(bytes_of(text), std::ssize(text), &code);
  return length > 0 ? Character{code, static_cast<size_t>(length)} : Character{-1, 1};
}

bool is_ascii(std::string_view text) {
  unsigned char all_bits = 0;
  for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
  return all_bits < 0x80;
}

bool disturbs_display(utf8proc_int32_t code) {
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const auto category = utf8proc_category(code);
  return reorders || category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP;
}

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::string fold(std::string_view text, int options) {
  if (is_ascii(text)) return ascii_lower(text);
  utf8proc_uint8_t* folded = nullptr;
  const auto length =
      utf8proc_map(bytes_of(text), std::ssize(text), &folded,
                   static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | options));
  if (length < 0) return ascii_lower(text);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, &std::free);
  return {reinterpret_cast<const char*>(folded), static_cast<size_t>(length)};
}

}  // namespace

bool is_utf8(std::string_view bytes) {
  if (is_ascii(bytes)) return true;
  while (!bytes.empty()) {
    const Character character = first_character(bytes);
    if (character.code < 0) return false;
    bytes.remove_prefix(character.length);
  }
  return true;
}

std::string_view utf8_prefix(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && (text[max_bytes] & 0xc0) == 0x80) --max_bytes;
  return text.substr(0, max_bytes);
}

std::string abbreviate(std::string_view text, size_t max_bytes) {
  std::string shown(utf8_prefix(text, max_bytes));
  if (shown.size() < text.size()) shown += "…";
  return shown;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (code == '\n') {
      shown += "\\n";
    } else if (code == '\t') {
      shown += "\\t";
    } else if (code >= 0 && !disturbs_display(code)) {
      shown += text.substr(0, length);
    } else if (length == 1) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else {
      shown += fmt::format("\\u{:04x}", code);
    }
    text.remove_prefix(length);
  }
  return shown;
}

std::string fold_case(std::string_view text) { return fold(text, 0); }

std::string fold_case_and_accents(std::string_view text) { return fold(text, UTF8PROC_STRIPMARK); }

std::string ascii_lower(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

bool equal_ignoring_ascii_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view kBom = "\xef\xbb\xbf";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string count_of(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string enclose(std::string_view text, char mark) {
  std::string quoted(1, mark);
  for (const char letter : text) quoted.append(letter == mark ? 2 : 1, letter);
  return quoted += mark;
}

std::string shell_quote(std::string_view word) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./:,+@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char& letter : word) quoted += letter == '\'' ? "'\\''" : std::string_view(&letter, 1);
  return quoted += '\'';
}

}  // namespace rowtalk
