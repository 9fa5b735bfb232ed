#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

namespace rowtalk {

/// What is searched for: a question, a name or a stored value.
class Question {
 public:
  static constexpr size_t kMaxTerms = 128;
  static constexpr size_t kMaxTextBytes = 8192;
  using Terms = std::bitset<kMaxTerms>;  ///< By their place in `terms()`.

  struct Term {
    std::string stem;
    bool is_general;  ///< As "total" and "3" are: likelier to shape an answer than to name data.
  };

  /// How the words of some text compare with the terms.
  struct Overlap {
    Terms terms;
    double matched = 0;  ///< The text's words that are terms. A misspelt one counts for less.
    size_t missed = 0;   ///< Its other words, fillers aside.
    bool has_bigram_prefix = false;  ///< The text starts with a term in an unsegmented script.

    /// From 0 to 1: how much of the text the question holds.
    double share() const { return terms.none() ? 0 : matched / count(); }
    double count() const { return static_cast<double>(terms.count() + missed); }
  };

  explicit Question(std::string_view text);

  /// Its distinct words, fillers aside, up to kMaxTerms.
  const std::vector<Term>& terms() const { return terms_; }

  /// `key` is from `search_key`. Quick when nothing matches.
  Overlap overlap(std::string_view key) const;

 private:
  std::vector<Term> terms_;
  std::bitset<256> initials_;
};

}  // namespace rowtalk
