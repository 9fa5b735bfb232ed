#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rowtalk {

/// The words of a request in their order, with what their spelling and context say about them.
/// A Question has only the set of stems.
struct RequestText {
  struct Word {
    std::string_view text;
    std::string_view separator;  ///< The text between the previous word and this one.
    std::string stem;
    bool is_filler = false;
    bool is_sentence_start = false;
    bool is_capitalized =
        false;  ///< Other than by starting a sentence, or by a request in capitals.
    bool is_quoted = false;
    bool is_in_example = false;    ///< After "e.g.", "such as" or the like, in the same clause.
    bool continues_token = false;  ///< One date, decimal or address with the previous word.
  };

  /// `text` must outlive the object.
  explicit RequestText(std::string_view text);

  /// An index out of range gives a word with no text.
  const Word& get_word(size_t index) const;

  std::vector<Word> words;
};

/// Whether `word` is one of the space-separated `list`, in any ASCII case.
bool is_listed(std::string_view word, std::string_view list);

bool is_digits(std::string_view text);

}  // namespace rowtalk
