#include "terminal/width.hpp"

#include <algorithm>

#include <utf8proc.h>

namespace rowtalk::terminal {
namespace {

constexpr utf8proc_int32_t kEmojiSelector = 0xfe0f;

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

bool is_flag_letter(utf8proc_int32_t code) { return code >= 0x1f1e6 && code <= 0x1f1ff; }

}  // namespace

Glyph first_glyph(std::string_view text) {
  if (is_ascii(text[0]) && (text.size() == 1 || is_ascii(text[1]))) return {1, 1};
  Glyph glyph{0, 0};
  utf8proc_int32_t state = 0;
  utf8proc_int32_t previous = 0;
  while (glyph.bytes < text.size()) {
    const std::string_view rest = text.substr(glyph.bytes);
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()),
                                         std::ssize(rest), &code);
    const bool first = glyph.bytes == 0;
    if (length < 0) return first ? Glyph{1, 1} : glyph;
    if (!first && utf8proc_grapheme_break_stateful(previous, code, &state)) break;
    if (!first && (code == kEmojiSelector || is_flag_letter(code))) {
      glyph.width = 2;
    } else if (utf8proc_category(code) == UTF8PROC_CATEGORY_MC) {
      ++glyph.width;  // A vowel sign that stands beside its letter.
    } else {
      glyph.width = std::max(glyph.width, static_cast<size_t>(utf8proc_charwidth(code)));
    }
    glyph.bytes += static_cast<size_t>(length);
    previous = code;
  }
  return glyph;
}

size_t width_of(std::string_view text) {
  if (std::ranges::all_of(text, is_ascii)) return text.size();
  size_t width = 0;
  while (!text.empty()) {
    const Glyph glyph = first_glyph(text);
    width += glyph.width;
    text.remove_prefix(glyph.bytes);
  }
  return width;
}

std::string_view fitting_prefix(std::string_view text, size_t width) {
  size_t end = 0;
  while (end < text.size()) {
    const Glyph glyph = first_glyph(text.substr(end));
    if (glyph.width > width) break;
    width -= glyph.width;
    end += glyph.bytes;
  }
  return text.substr(0, end);
}

}  // namespace rowtalk::terminal
