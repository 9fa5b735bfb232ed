#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rowtalk {

bool is_utf8(std::string_view bytes);

/// The longest start of `text` that fits in `max_bytes` and splits no character.
std::string_view utf8_prefix(std::string_view text, size_t max_bytes);

/// `text` if it fits in `max_bytes`, otherwise its start and "…".
std::string abbreviate(std::string_view text, size_t max_bytes);

/// `text` on one line and safe to show: control characters, marks that reorder text and bytes that
/// are not UTF-8 become visible escapes such as `\n` and `\x1b`.
std::string printable(std::string_view text);

/// `text` with Unicode case folded away, for comparing. Bytes that are not UTF-8 fold as ASCII.
std::string fold_case(std::string_view text);

/// As `fold_case`, and without accents, for searching.
std::string fold_case_and_accents(std::string_view text);

/// Folds ASCII letters only, as SQL does for keywords.
std::string ascii_lower(std::string_view text);
bool equal_ignoring_ascii_case(std::string_view a, std::string_view b);

/// Without white space at either end.
std::string_view trim(std::string_view text);

/// Without the byte order mark that Windows programs put at the start of a file.
std::string_view without_bom(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// "1 row", "2 rows".
std::string count_of(int64_t count, std::string_view noun);

/// `text` between two `mark`s, with each `mark` inside it doubled, as SQL quotes names and text.
std::string enclose(std::string_view text, char mark);

/// `word` as one word of a POSIX shell command.
std::string shell_quote(std::string_view word);

}  // namespace rowtalk
