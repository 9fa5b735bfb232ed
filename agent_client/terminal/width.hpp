#pragma once

#include <string_view>

/// How much of a screen a text takes. The text must be UTF-8 with no control characters.
namespace rowtalk::terminal {

/// What a reader takes for one character: a letter with its accents, a flag, a family of emoji.
struct Glyph {
  size_t bytes;
  size_t width;  ///< In columns.
};

/// `text` must not be empty.
Glyph first_glyph(std::string_view text);

size_t width_of(std::string_view text);

/// The longest start of `text` that fits in `width` columns and splits no glyph.
std::string_view fitting_prefix(std::string_view text, size_t width);

}  // namespace rowtalk::terminal
