#include "question.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

constexpr double kWorthOfTypo = 0.8;

bool is_general(const std::string& stem) {
  static const std::string kWords =
      ' ' + search_key(
                "add ascending average change count delete descending different find first get "
                "give highest "
                "id largest last least list lowest name new number percentage ratio remove result "
                "return set "
                "show smallest sort sum table top total update value");
  return (stem.size() < 3 && has_digit(stem)) || kWords.find(' ' + stem + ' ') != std::string::npos;
}

/// Calls `visit` with each stem of a search key.
void for_each_stem(std::string_view key, const auto& visit) {
  for (size_t end = 0; (end = key.find(' ')) != std::string_view::npos;
       key.remove_prefix(end + 1)) {
    if (end > 0) visit(key.substr(0, end));
  }
}

}  // namespace

Question::Question(std::string_view text) {
  const std::vector<std::string_view> words = split_search_words(utf8_prefix(text, kMaxTextBytes));
  const bool only_fillers = std::ranges::all_of(words, is_filler, stem_of);
  for (const std::string_view& word : words) {
    std::string stem = stem_of(word);
    // Capitals make a name of a filler, as in "the IT staff" and "songs by The Who".
    const bool is_name = &word != words.data() && word.size() > 1 && ascii_lower(word) != word;
    const bool filler = is_filler(stem);
    if (stem.empty() || (filler && !is_name && !only_fillers)) continue;
    if (std::ranges::find(terms_, stem, &Term::stem) != terms_.end()) continue;
    if (terms_.size() == kMaxTerms) break;
    initials_.set(static_cast<unsigned char>(stem[0]));
    const bool general = is_general(stem);
    terms_.push_back({std::move(stem), general});
  }
}

Question::Overlap Question::overlap(std::string_view key) const {
  const auto term_for = [&](std::string_view stem) {
    if (!initials_[static_cast<unsigned char>(stem[0])]) return terms_.end();
    const auto same = std::ranges::find(terms_, stem, &Term::stem);
    if (same != terms_.end()) return same;
    return std::ranges::find_if(terms_, [&](const Term& term) {
      return !term.is_general && is_approximate_match(term.stem, stem);
    });
  };
  Overlap overlap;
  for_each_stem(key, [&](std::string_view stem) {
    const auto term = term_for(stem);
    const auto place = static_cast<size_t>(term - terms_.begin());
    if (term == terms_.end() || overlap.terms[place]) return;
    overlap.terms.set(place);
    if (stem.data() == key.data()) overlap.has_bigram_prefix = is_unsegmented(stem);
    overlap.matched += term->stem == stem ? 1 : kWorthOfTypo;
  });
  if (overlap.terms.none()) return overlap;
  for_each_stem(key, [&](std::string_view stem) {
    if (term_for(stem) == terms_.end() && !is_filler(stem)) ++overlap.missed;
  });
  return overlap;
}

}  // namespace rowtalk
