#include "value_search.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "engines/packing.hpp"
#include "tally.hpp"
#include "words.hpp"

namespace rowtalk {

ValueSearch::ValueSearch(const Question& question, Question::Terms naming) : question_(question) {
  for (size_t i = 0; i < question.terms().size(); ++i) {
    general_[i] = question.terms()[i].is_general;
    telling_[i] = !general_[i] && !naming[i];
  }
}

void ValueSearch::consider(std::vector<ValueMatch>& best, size_t table, const std::string& column,
                           std::string_view key, std::string_view value) const {
  const Question::Overlap overlap = question_.overlap(key);
  if (overlap.terms.none()) return;
  const size_t count = overlap.terms.count();
  const bool is_whole_search = count == question_.terms().size();
  const bool tells = (overlap.terms & telling_).any();
  if (overlap.missed == 0) {
    if (!is_whole_search && (overlap.terms & ~general_).none()) return;
  } else if (is_whole_search) {
    if (!tells && count == 1) return;
  } else if (overlap.missed > count * (overlap.has_bigram_prefix ? 3 : 1) ||
             (!tells && count == 1) || is_address(value)) {
    return;
  }
  if (std::ranges::find(best, value, &ValueMatch::value) != best.end()) return;
  ValueMatch match{table, column, std::string(value), overlap.terms, overlap.share()};
  const auto place =
      std::ranges::upper_bound(best, match.strength(), std::greater(), &ValueMatch::strength);
  best.insert(place, std::move(match));
  if (best.size() > kMostInColumn) best.pop_back();
}

void ValueSearch::search(size_t table, const Profile& profile) {
  for (const Profile::Column& column : profile.columns) {
    std::vector<ValueMatch> best;
    for (std::string_view rest = column.values; !rest.empty();) {
      const std::string_view key = unpack_first(rest).bytes;
      consider(best, table, column.name, key, unpack_first(rest).bytes);
    }
    if (!best.empty()) by_column_[{table, column.name}] = std::move(best);
  }
}

void ValueSearch::scan(Engine& engine, size_t table, const IndexedTable& entry,
                       const Deadline& deadline) {
  std::vector<std::string> names;
  std::vector<std::vector<ValueMatch>*> best;
  for (const Profile::Column& column : entry.profile.columns) {
    if (column.values.empty()) continue;
    names.push_back(column.name);
    best.push_back(&by_column_[{table, column.name}]);
  }
  if (names.empty()) return;
  CellSink rows(deadline, [&](size_t column, const Cell& cell) {
    if (cell.type != ValueType::text || cell.bytes.size() > kMaxSearchedBytes) return;
    consider(*best[column], table, names[column], search_key(cell.bytes), cell.bytes);
  });
  try {
    const std::string source = engine.catalog().table(entry.name).sql_name();
    engine.read(
        {.sql = fmt::format("SELECT {} FROM {}", quote_names(names), source), .is_built = true},
        rows);
  } catch (const Error& error) {
    log::debug(error.what());  // What the profiles gave still stands.
  }
}

bool ValueSearch::explains_question() const {
  Question::Terms unexplained = telling_;
  for (const auto& [column, best] : by_column_) {
    for (const ValueMatch& match : best) unexplained &= ~match.terms;
  }
  return unexplained.none();
}

std::vector<ValueMatch> ValueSearch::matches() const {
  std::vector<ValueMatch> all;
  for (const auto& [column, best] : by_column_) all.insert(all.end(), best.begin(), best.end());
  std::ranges::stable_sort(all, std::greater(), &ValueMatch::strength);
  return all;
}

}  // namespace rowtalk
