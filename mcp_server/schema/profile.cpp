#include "profile.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "dates.hpp"
#include "engines/packing.hpp"
#include "shapes.hpp"
#include "storage.hpp"
#include "tally.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

/// The range of an identifier tells a reader nothing but two people's numbers.
bool is_identifier(const Table& table, const std::string& column) {
  const std::vector<std::string> stems = name_stems(column);
  static const std::vector<std::string> kWords =
      name_stems("account card fax iban mobile passport phone");
  return (!stems.empty() && stems.back() == "id") || name_has_any(column, kWords) ||
         std::ranges::any_of(table.foreign_keys,
                             [&](const ForeignKey& key) { return has_name(key.columns, column); });
}

std::string size_text(const Sample& sample) {
  if (sample.count == Sample::Count::exact) return count_of(sample.rows, "row");
  if (sample.count == Sample::Count::at_least) return "at least " + count_of(sample.rows, "row");
  int64_t unit = 1;
  while (sample.rows / unit >= 100) unit *= 10;
  return "about " + count_of((sample.rows + unit / 2) / unit * unit, "row");
}

/// Clears `texts` if they are dates, which are not searched.
std::string summarize_column(const Table& table, const Column& column, const Tally& tally,
                             const Traits& traits, std::vector<std::string_view>& texts) {
  const StorageSummary storage = describe_storage(column, tally);
  const std::string dates = tally.has_long_text() ? "" : describe_dates(texts);
  if (!dates.empty()) texts.clear();
  if (!dates.empty() && !storage.is_mixed)
    return tally.may_show_range() ? dates : dates.substr(0, dates.find(", '"));

  std::string values = dates.empty() ? tally.common_values() : "";
  if (values.empty()) values = tally.number_range();
  if (texts.empty() && is_identifier(table, column.name)) values.clear();
  if (!storage.text.empty())
    return values.empty() ? storage.text : storage.text + (storage.is_mixed ? "; " : ", ") + values;
  // Listed values show their own format, as do the types that an engine only prints as text.
  const bool is_free_text = !traits.rich_values || is_text_type(column.type);
  return values.empty() && is_free_text && column.labels.empty() ? describe_shape(texts) : values;
}

/// Whether words such as "of" and "the" are frequent in `texts`, as they are not in names or codes.
bool is_prose(const std::vector<std::string_view>& texts) {
  constexpr size_t kMinTexts = 30;
  constexpr size_t kMaxSampledTexts = 64;
  if (texts.size() < kMinTexts) return false;
  const auto is_function_word = [](std::string_view word) {
    return word.size() > 1 && is_filler_word(word);
  };
  size_t sampled = 0;
  size_t phrases = 0;
  for (size_t i = 0; i < texts.size(); i += texts.size() / kMaxSampledTexts + 1, ++sampled) {
    const std::vector<std::string_view> words = split_words(texts[i]);
    if (words.size() > 1 && std::ranges::any_of(words, is_function_word)) ++phrases;
  }
  return 10 * phrases >= sampled;
}

/// Shares `room` among the columns. Those with few texts go first, and leave more for the rest.
void keep_values(const std::vector<std::vector<std::string_view>>& texts, size_t room,
                 Profile& profile) {
  std::vector<size_t> order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t column) { return texts[column].size(); });
  for (size_t left = order.size(); const size_t column : order) {
    const size_t share = room / left--;
    std::string& values = profile.columns[column].values;
    for (const std::string_view text : texts[column]) {
      if (values.size() > share) {
        profile.has_all_values = false;
        break;
      }
      pack(values, Cell::of_text(search_key(text)));
      pack(values, Cell::of_text(text));
    }
    room -= std::min(room, values.size());
  }
}

}  // namespace

bool CellSink::add(std::span<const Cell> row) {
  for (size_t column = 0; column < row.size(); ++column) visit_(column, row[column]);
  return !deadline_.passed();
}

bool read_until(const Deadline& deadline, Engine& engine, const Statement& statement,
                const CellSink::Visitor& visit) {
  CellSink rows(deadline, visit);
  try {
    engine.start_call(deadline);
    engine.read(statement, rows);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timeout) throw;
    return false;
  }
  return !deadline.passed();
}

Profile profile_of(Engine& engine, const Table& table, const ProfileLimits& limits) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    const bool is_binary = has_name({"blob", "bytea"}, column.type);
    if (!is_binary && !holds_secrets(column.name)) names.push_back(column.name);
  }
  std::vector<Tally> tallies(names.size());
  CellSink rows(Deadline(limits.time),
                [&](size_t column, const Cell& cell) { tallies[column].add(cell); });
  const Sample sample = engine.sample(table.name, names, limits.rows, rows);

  Profile profile{
      size_text(sample) + (sample.is_whole ? "" : ", values from a sample"), {}, sample.is_whole};
  std::vector<std::vector<std::string_view>> searchable;
  for (size_t i = 0; i < names.size(); ++i) {
    const Tally& tally = tallies[i];
    std::vector<std::string_view> texts = tally.texts();
    std::string summary =
        summarize_column(table, table.column(names[i]), tally, engine.traits(), texts);
    if (summary.empty() && texts.empty()) continue;
    profile.columns.push_back({names[i], std::move(summary), {}, is_prose(texts)});
    searchable.push_back(std::move(texts));
  }
  keep_values(searchable, limits.value_bytes, profile);
  return profile;
}

}  // namespace rowtalk
