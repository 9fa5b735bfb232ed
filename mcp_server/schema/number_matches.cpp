#include "number_matches.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "tally.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

using Stems = std::vector<std::string>;
using Word = RequestText::Word;

constexpr size_t kMaxDigits = 18;
constexpr size_t kMaxCandidates = 16;

/// Whether `stem` only says that a number is an identifier.
bool is_key_marker(std::string_view stem) {
  return is_listed(stem, "id number no num nr cod key 번호 番号 编号");
}

Stems get_label_stems(std::string_view name) {
  Stems stems = name_stems(name);
  while (!stems.empty() && is_key_marker(stems.back())) stems.pop_back();
  return stems;
}

bool is_integer_at(const RequestText& request, size_t index) {
  const Word& word = request.get_word(index);
  const Word& next = request.get_word(index + 1);
  return is_digits(word.text) && word.text.size() <= kMaxDigits && !word.is_in_example &&
         !word.continues_token && !next.continues_token && !next.separator.starts_with('%') &&
         !word.separator.ends_with('$') && !word.separator.ends_with(" -");
}

/// The words before a number that may name what it identifies.
struct Label {
  size_t last_word;
  bool can_name_table;
};

std::optional<Label> find_label(const RequestText& request, size_t number) {
  const auto is_conjunction = [&](size_t i) {
    return is_listed(request.get_word(i).text, "and or");
  };
  bool is_list = is_integer_at(request, number + (is_conjunction(number + 1) ? 2 : 1));
  // Each number of "orders 5, 6 and 7" has the label of the first.
  for (size_t step = 0;
       is_integer_at(request, number - (step = is_conjunction(number - 1) ? 2 : 1));
       number -= step) {
    is_list = true;
  }
  const Word& first = request.get_word(number);
  if (first.separator.find_first_of(",;<>!") != std::string_view::npos) return std::nullopt;
  size_t i = number - 1;
  const bool has_verb = is_listed(request.get_word(i).text, "is equals");
  if (has_verb) --i;
  const bool has_marker = is_key_marker(request.get_word(i).stem);
  if (has_marker) --i;
  while (has_marker && is_listed(request.get_word(i).text, "with whose having the an where")) --i;
  const std::string_view label = request.get_word(i).text;
  if (label.empty() || (first.is_sentence_start && !has_marker)) return std::nullopt;
  // "Tracks 5 minutes long" and "give each user 5 points" have quantities, not keys.
  const bool is_plural = label.ends_with('s') && !label.ends_with("ss") && !label.ends_with("us");
  const bool is_quantity = has_verb || (is_plural && !is_list) ||
                           is_listed(request.get_word(i - 1).text, "each every per any");
  return Label{i, has_marker || first.separator.ends_with('#') || !is_quantity};
}

/// How many of the last `stems` of a name are the words of the request that end at `last_word`.
size_t count_label_words(const RequestText& request, size_t last_word, const Stems& stems) {
  size_t count = 0;
  while (count < stems.size() &&
         request.get_word(last_word - count).stem == stems[stems.size() - 1 - count]) {
    ++count;
  }
  return count;
}

/// Collects the columns that fit one label best.
class CandidateList {
 public:
  CandidateList(const RequestText& request, Label label, std::string_view number)
      : request_(request), label_(label), number_(number) {}

  void add_table(size_t table_index, const Table& table) {
    const Stems table_stems = name_stems(table.name.substr(table.name.rfind('.') + 1));
    const size_t table_words =
        label_.can_name_table ? count_label_words(request_, label_.last_word, table_stems) : 0;
    // In an insertion, "age 30" is a value to store and not a row to look up.
    const bool is_insertion =
        is_listed(request_.get_word(0).text, "add insert create register record");
    for (const Column& column : table.columns) {
      const auto has_column = [&](const ForeignKey& key) {
        return has_name(key.columns, column.name);
      };
      const bool is_primary_key = table.primary_key == std::vector{column.name};
      if (holds_secrets(column.name) || column.is_nested) continue;
      const Stems stems = get_label_stems(column.name);
      const bool has_key_marker = stems.size() < name_stems(column.name).size();
      if (has_key_marker && !label_.can_name_table) continue;
      Match match{table_index, column.name, Value::of_text(std::string(number_)),
                  Match::Requirement::any_row};
      if (table_words > 0 && (is_primary_key || stems.empty() || stems == table_stems)) {
        add(std::move(match), 2 * table_words + (table_words == table_stems.size() ? 1 : 0));
      } else if (!is_insertion && !stems.empty() &&
                 std::ranges::none_of(table.foreign_keys, has_column) &&
                 count_label_words(request_, label_.last_word, stems) == stems.size()) {
        const bool may_be_quantity =
            !table.primary_key.empty() && !is_text_type(column.type) && !has_key_marker;
        if (may_be_quantity) match.requirement = Match::Requirement::one_row;
        add(std::move(match), 2 * stems.size() + (may_be_quantity ? 0 : 1));
      }
    }
  }

  const std::vector<Match>& get_matches() const { return matches_; }

 private:
  void add(Match match, size_t score) {
    if (score > best_score_) matches_.clear();
    best_score_ = std::max(best_score_, score);
    if (score == best_score_) matches_.push_back(std::move(match));
  }

  const RequestText& request_;
  Label label_;
  std::string_view number_;
  size_t best_score_ = 0;
  std::vector<Match> matches_;
};

}  // namespace

std::vector<Match> find_number_matches(const RequestText& request,
                                       const std::vector<size_t>& tables, Engine& engine,
                                       const SchemaIndex& index) {
  std::vector<Match> matches;
  for (size_t i = 0, label_count = 0; i < request.words.size() && label_count < kMaxCandidates;
       ++i) {
    const auto label = is_integer_at(request, i) ? find_label(request, i) : std::nullopt;
    if (!label) continue;
    ++label_count;
    CandidateList candidates(request, *label, request.words[i].text);
    for (const size_t table_index : tables) {
      const IndexedTable& entry = index.tables()[table_index];
      if (const Table* table = entry.has_profile ? engine.catalog().find(entry.name) : nullptr)
        candidates.add_table(table_index, *table);
    }
    std::ranges::copy(candidates.get_matches(), std::back_inserter(matches));
  }
  if (matches.size() > kMaxCandidates) matches.resize(kMaxCandidates);
  return matches;
}

}  // namespace rowtalk
