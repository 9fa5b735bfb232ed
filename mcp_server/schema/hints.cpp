#include "schema/hints.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "engines/comparisons.hpp"
#include "profile.hpp"
#include "question.hpp"
#include "render.hpp"
#include "tally.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

constexpr Seconds kTimeInAll{0.1};
constexpr size_t kMostComparisons = 4;
constexpr size_t kMostNear = 3;
constexpr size_t kMostTallied = 10'000;

/// Keeps the values that are nearest to a text.
class NearValues {
 public:
  explicit NearValues(std::string_view text)
      : question_(text), folded_(fold_case_and_accents(trim(text))) {}

  void consider(std::string_view value) {
    const std::string folded = fold_case_and_accents(trim(value));
    if (!is_near(folded)) return;
    nearest_.emplace(edit_distance(folded_, folded), value);
    if (nearest_.size() > kMostNear) nearest_.erase(std::prev(nearest_.end()));
  }

  std::string list() const {
    std::vector<std::string> shown;
    shown.reserve(nearest_.size());
    for (const auto& [distance, value] : nearest_) shown.push_back(literal(value));
    return join(shown, ", ");
  }

 private:
  bool is_near(const std::string& folded) const {
    if (folded == folded_ || (folded_.size() >= 3 && folded.starts_with(folded_))) return true;
    // Not for codes: order A-1002 is no likelier to be meant by A-1001 than any other is.
    const size_t longer = std::max(folded.size(), folded_.size());
    const bool could_be_typo =
        folded_.size() >= 3 && longer - std::min(folded.size(), folded_.size()) <= 1;
    if (could_be_typo && !has_digit(folded_) &&
        (folded[0] == folded_[0] || folded.back() == folded_.back()) &&
        edit_distance(folded, folded_) == 1) {
      return true;
    }
    const size_t terms = question_.terms().size();
    const auto has_initial = [&](const Question::Term& term) {
      return folded.find(term.stem[0]) != std::string::npos;
    };
    return terms > 0 && std::ranges::all_of(question_.terms(), has_initial) &&
           question_.overlap(search_key(folded)).terms.count() == terms;
  }

  Question question_;
  std::string folded_;
  std::set<std::pair<size_t, std::string>> nearest_;
};

std::string hint_on(const Comparison& comparison, Seconds time, Engine& engine,
                    const Cancellation& cancellation) {
  const auto& [table, column, text, is_pattern] = comparison;
  engine.start_call(Deadline(kTimeInAll, &cancellation));
  const Table* source = engine.catalog().find(table);
  if (source == nullptr) return {};
  // A view's joins can make one row's value look like that of many.
  const bool is_table = source->kind == Table::Kind::table;
  const std::string select =
      fmt::format("SELECT {} FROM {}", quote_name(column), source->sql_name());
  bool is_stored = false;
  read_until(Deadline(time / 3, &cancellation), engine,
             {fmt::format("{} WHERE {} LIMIT 1", select,
                          is_pattern ? engine.like_condition(quote_name(column))
                                     : quote_name(column) + " = ?"),
              {Value::of_text(text)},
              true},
             [&](size_t /*column*/, const Cell& /*cell*/) { is_stored = true; });
  if (is_stored) return {};

  std::string wanted = text;
  if (is_pattern) std::ranges::replace(wanted, '%', ' ');
  NearValues near(wanted);
  Tally tally;
  size_t seen = 0;
  read_until(Deadline(time * 2 / 3, &cancellation), engine, {.sql = select, .is_built = true},
             [&](size_t /*column*/, const Cell& cell) {
               if (++seen <= kMostTallied) tally.add(cell);
               if (cell.type == ValueType::text && cell.bytes.size() <= kMaxSearchedBytes)
                 near.consider(cell.bytes);
             });
  const std::string name = engine.spell_table(table) + '.' + engine.spell_name(column);
  if (const std::string list = near.list(); !list.empty()) {
    return fmt::format("Values of {} near {}: {}", name, literal(text), list);
  }
  const std::string common = is_table ? tally.common_values() : "";
  return common.empty() ? "" : fmt::format("Common values of {}: {}", name, common);
}

}  // namespace

std::string hint_for(Engine& engine, const Statement& statement, const Cancellation& cancellation) {
  std::vector<std::string> hints;
  try {
    std::vector<Comparison> comparisons =
        find_text_comparisons(statement, kMostComparisons, engine);
    std::erase_if(comparisons, [](const Comparison& each) {
      return holds_secrets(each.column) || each.text.size() > kMaxSearchedBytes;
    });
    for (const Comparison& comparison : comparisons) {
      std::string hint = hint_on(comparison, kTimeInAll / comparisons.size(), engine, cancellation);
      if (!hint.empty() && !has_name(hints, hint)) hints.push_back(std::move(hint));
    }
  } catch (const Error& error) {
    log::debug(error.what());  // The result is right without a hint.
  }
  return join(hints, ". ");
}

}  // namespace rowtalk
