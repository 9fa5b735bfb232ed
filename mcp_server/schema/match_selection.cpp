#include "match_selection.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

using Word = RequestText::Word;

constexpr size_t kMaxCandidates = 200;
constexpr size_t kMaxAlignments = 8;
constexpr size_t kDistantJoins = 3;

/// One run of the request's words, aligned with a stored value.
struct Alignment {
  const ValueMatch* value;
  size_t join_distance;
  size_t first_word;
  size_t last_word;
  std::set<std::string> matched;    ///< Stems of the value.
  std::vector<std::string> missed;  ///< Its other stems, except fillers.
  bool has_typo = false;
  size_t absent_word_count =
      0;  ///< The value's words that the request lacks or spells differently.
  bool includes_value_end = false;  ///< The value's first or last word is matched.

  auto get_quality() const {
    return std::tuple(missed.empty(), matched.size(), !has_typo,
                      missed.empty() && absent_word_count == 0);
  }
};

/// Every maximal run of words that are in the value. Fillers do not end a run.
std::vector<Alignment> align_value(const RequestText& request, const ValueMatch& value,
                                   size_t join_distance) {
  std::vector<std::string> stems;
  std::vector<std::string> all_stems;
  size_t absent_word_count = 0;
  for (const std::string_view word : split_search_words(value.value)) {
    all_stems.push_back(stem_of(word));
    if (!is_filler_word(word)) stems.push_back(all_stems.back());
    const auto is_same = [folded = fold_case_and_accents(word), &all_stems](const Word& each) {
      return each.stem == all_stems.back() && fold_case_and_accents(each.text) == folded;
    };
    if (std::ranges::none_of(request.words, is_same)) ++absent_word_count;
  }
  if (stems.empty()) stems = all_stems;
  std::vector<Alignment> alignments;
  bool is_in_run = false;
  for (size_t i = 0; i < request.words.size(); ++i) {
    const Word& word = request.words[i];
    auto stem = std::ranges::find(stems, word.stem);
    const bool is_exact = stem != stems.end();
    if (!is_exact && !word.is_filler) {
      stem = std::ranges::find_if(
          stems, [&](const std::string& each) { return is_approximate_match(word.stem, each); });
    }
    if (stem == stems.end() || word.is_in_example) {
      const bool separates_values =
          is_listed(word.text, "to or") && std::ranges::count(all_stems, word.stem) == 0;
      is_in_run = is_in_run && word.is_filler && !separates_values;
      continue;
    }
    if (!is_in_run && alignments.size() == kMaxAlignments) break;
    if (!is_in_run) alignments.push_back({&value, join_distance, i});
    is_in_run = true;
    Alignment& alignment = alignments.back();
    alignment.last_word = i;
    alignment.matched.insert(*stem);
    alignment.has_typo |= !is_exact;
    alignment.includes_value_end |= *stem == stems.front() || *stem == stems.back();
  }
  for (Alignment& alignment : alignments) {
    alignment.absent_word_count = absent_word_count;
    std::ranges::copy_if(stems, std::back_inserter(alignment.missed), [&](const std::string& stem) {
      return !alignment.matched.contains(stem);
    });
  }
  return alignments;
}

class MatchSelector {
 public:
  MatchSelector(const RequestText& request, const SchemaIndex& index,
                const std::vector<size_t>& join_distances)
      : request_(request), index_(index) {
    for (size_t table = 0; table < join_distances.size(); ++table) {
      if (join_distances[table] != 0) continue;
      schema_names_.insert(normalize_name(index.tables()[table].name));
      for (const std::string& column : index.tables()[table].columns)
        schema_names_.insert(normalize_name(column));
    }
  }

  /// Whether the alignment is evidence enough by itself. `is_frequent` says that its words are in
  /// many values of the column.
  bool is_plausible(const Alignment& alignment, bool is_frequent) const {
    const std::span all_words(request_.words);
    const auto words =
        all_words.subspan(alignment.first_word, alignment.last_word - alignment.first_word + 1);
    const Word& first = words.front();
    const Word& next = request_.get_word(alignment.last_word + 1);
    const auto is_content = [](const Word& word) { return !word.is_filler || word.is_capitalized; };
    if (std::ranges::count_if(words, is_content) == std::ranges::count_if(all_words, is_content) &&
        !(alignment.has_typo && is_schema_name(first)))
      return true;  // The value holds the whole search.
    if (first.continues_token || next.continues_token) return false;

    const size_t count = alignment.matched.size();
    const bool is_partial = !alignment.missed.empty();
    if (is_unsegmented(first.text)) {
      // Thai has few letters, so short sequences of them recur by chance.
      const size_t min_count = first.text.starts_with('\xe0') ? 3 : 1;
      if (!is_partial) return !alignment.has_typo || alignment.join_distance <= 1;
      return alignment.includes_value_end && count >= min_count &&
             alignment.missed.size() <= 3 * count && alignment.join_distance != kUnreachable &&
             !is_schema_name(first);
    }
    const bool is_name = std::ranges::any_of(
        words, [](const Word& word) { return word.is_capitalized || word.is_quoted; });
    const auto is_uninformative = [&](const Word& word) {
      return word.is_filler || is_schema_name(word) || (is_partial && is_digits(word.text));
    };
    if (std::ranges::all_of(words, is_uninformative) &&
        (is_partial || alignment.has_typo || !is_name))
      return !is_partial && count > 1;
    if (count == 1 && is_mark_verb(first)) return false;
    if (!is_name && alignment.absent_word_count > 0 && (count == 1 || is_partial) &&
        is_prose(*alignment.value))
      return false;
    if (!is_partial && (!alignment.has_typo || count > 1)) return true;
    if (alignment.missed.size() > count ||
        contradicts_value(alignment, alignment.first_word - 1, first) ||
        contradicts_value(alignment, alignment.last_word + 1, next)) {
      return false;
    }
    if (is_name || count > 1)
      return alignment.join_distance != kUnreachable || (is_name && count > 1) || !is_partial;
    return alignment.join_distance <= 1 && !(is_partial && alignment.has_typo) &&
           (!is_frequent || first.is_sentence_start);
  }

  /// Whether `better` explains the same part of the request, and makes `other` redundant.
  bool supersedes(const Alignment& better, const Alignment& other) const {
    // After "Jane Doe", a second "Doe" in the request is not another value of that column.
    if (!other.missed.empty() && better.matched.size() > other.matched.size() &&
        better.value->table == other.value->table && better.value->column == other.value->column &&
        std::ranges::includes(better.matched, other.matched)) {
      return true;
    }
    // By bytes, since bigrams overlap.
    const auto get_begin = [&](const Alignment& each) {
      return request_.words[each.first_word].text.begin();
    };
    const auto get_end = [&](const Alignment& each) {
      return request_.words[each.last_word].text.end();
    };
    if (get_end(better) <= get_begin(other) || get_end(other) <= get_begin(better)) return false;
    const bool is_same_span =
        better.first_word == other.first_word && better.last_word == other.last_word;
    if (better.get_quality() == other.get_quality()) {
      // Equal alignments of one span are sorted by distance.
      return !is_same_span || other.join_distance - better.join_distance >= kDistantJoins;
    }
    // "Oslo hotel" is both the city 'Oslo' and the 'Oslo Airport Hotel'.
    if (better.matched.size() < other.matched.size()) return false;
    if (other.join_distance >= better.join_distance) return true;
    // The weaker match is nearer to the tables that the request names.
    if (better.join_distance == kUnreachable) return false;
    return other.missed.empty() ? better.matched.size() == other.matched.size()
                                : better.matched.size() > 1;
  }

 private:
  static std::string normalize_name(std::string_view name) {
    std::string folded = fold_case(name);
    if (folded.ends_with('s')) folded.pop_back();
    return folded;
  }

  bool is_prose(const ValueMatch& value) const {
    const auto& columns = index_.tables()[value.table].profile.columns;
    const auto column = std::ranges::find(columns, value.column, &Profile::Column::name);
    return column != columns.end() && column->is_prose;
  }

  bool is_schema_name(const Word& word) const {
    return schema_names_.contains(normalize_name(word.text));
  }

  /// "Mark order 5 as paid" is not about a person called Mark.
  bool is_mark_verb(const Word& word) const {
    return word.stem == "mark" && !word.is_capitalized && !word.is_quoted &&
           std::ranges::find(request_.words, "as", &Word::text) != request_.words.end();
  }

  /// Whether the word at `index`, beside the alignment, continues the name differently from the
  /// value: "John Smith" is not 'John Doe', nor "Game 30" 'Game 31'. `later` is the second of the
  /// two adjacent words.
  bool contradicts_value(const Alignment& alignment, size_t index, const Word& later) const {
    const Word& word = request_.get_word(index);
    if (later.separator != " " || word.is_filler || alignment.missed.empty()) return false;
    if (has_digit(word.text)) return std::ranges::any_of(alignment.missed, has_digit);
    const auto is_abbreviated = [&](const std::string& stem) {
      return stem.starts_with(word.stem) || word.stem.starts_with(stem);
    };
    return (word.is_capitalized || (word.is_quoted && later.is_quoted)) && !is_schema_name(word) &&
           !is_listed(word.text, "mr mrs ms dr prof inc ltd llc co") &&
           std::ranges::none_of(alignment.missed, is_abbreviated);
  }

  const RequestText& request_;
  const SchemaIndex& index_;
  /// Of the tables that the request names, and their columns.
  std::set<std::string> schema_names_;
};

}  // namespace

std::vector<Match> select_matches(const RequestText& request, const std::vector<ValueMatch>& values,
                                  const std::vector<Match>& number_matches,
                                  const SchemaIndex& index,
                                  const std::vector<size_t>& join_distances) {
  if (values.empty()) return {};
  const MatchSelector selector(request, index, join_distances);
  const auto candidates = std::span(values).first(std::min(values.size(), kMaxCandidates));
  std::vector<Alignment> alignments;
  for (const ValueMatch& value : candidates) {
    const auto is_same_number = [&](const Match& match) {
      return match.value.bytes == value.value;
    };
    if (std::ranges::any_of(number_matches, is_same_number)) continue;
    const auto similar_count = std::ranges::count_if(candidates, [&](const ValueMatch& other) {
      return other.table == value.table && other.terms == value.terms &&
             other.column == value.column;
    });
    for (Alignment& alignment : align_value(request, value, join_distances[value.table])) {
      if (selector.is_plausible(alignment,
                                std::cmp_equal(similar_count, ValueSearch::kMostInColumn)))
        alignments.push_back(std::move(alignment));
    }
  }
  std::ranges::stable_sort(alignments, [](const Alignment& a, const Alignment& b) {
    return std::tuple(b.get_quality(), a.first_word, a.join_distance) <
           std::tuple(a.get_quality(), b.first_word, b.join_distance);
  });
  std::vector<const Alignment*> selected;
  std::vector<Match> matches;
  for (const Alignment& alignment : alignments) {
    const auto is_better = [&](const Alignment* other) {
      return selector.supersedes(*other, alignment);
    };
    if (std::ranges::any_of(selected, is_better)) continue;
    const ValueMatch& value = *alignment.value;
    if (std::ranges::find(selected, &value, &Alignment::value) == selected.end())
      matches.push_back({value.table, value.column, Value::of_text(value.value)});
    selected.push_back(&alignment);
  }
  return matches;
}

}  // namespace rowtalk
