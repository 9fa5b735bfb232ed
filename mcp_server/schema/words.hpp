#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Text as search compares it. A stem is a word without its case, accents and English endings.
namespace rowtalk {

/// The words of `text`, as written. In scripts that use no spaces, each character is a word.
std::vector<std::string_view> split_words(std::string_view text);

/// As `split_words`, but Chinese, Japanese, Korean, Thai, Lao, Khmer and Burmese text becomes
/// overlapping pairs of characters, since spaces do not separate its words or their particles.
std::vector<std::string_view> split_search_words(std::string_view text);

/// Whether `word` is in one of those scripts.
bool is_unsegmented(std::string_view word);

/// Whether the request's stem `term` may stand for a different `stem`: as a misspelling, or as a
/// bigram that starts with a word of one character.
bool is_approximate_match(std::string_view term, std::string_view stem);

std::string stem_of(std::string_view word);

/// The stems of `text`, each followed by a space.
std::string search_key(std::string_view text);

/// The stems of a table's or column's name, which also splits as in `InvoiceLine`.
std::vector<std::string> name_stems(std::string_view name);

/// Whether a word of `name`, less any digits as in `password1`, is one of `stems`.
bool name_has_any(std::string_view name, const std::vector<std::string>& stems);

/// Whether a stem is of a word, such as "the" or "which", that says nothing of a subject.
bool is_filler(std::string_view stem);

/// As `is_filler`, for a word as written: "does" is one, but "Doe", with the same stem, is not.
bool is_filler_word(std::string_view word);

/// Whether two different stems are close enough for one to be a misspelling of the other.
bool is_typo(std::string_view a, std::string_view b);

bool has_digit(std::string_view text);

}  // namespace rowtalk
