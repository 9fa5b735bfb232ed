#include "storage.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/core.h>

#include "base/text.hpp"
#include "dates.hpp"
#include "epochs.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

constexpr size_t kMaxForms = 4;

/// By its name or declared type. Apple's files run words together, as in ZCREATIONDATE.
bool is_time_column(const Column& column) {
  static const std::vector<std::string> kTimeWords = name_stems(
      "accessed added at born created day deadline deleted dob dt due end epoch expires expiry jd "
      "julian login modified on seen sent since start ts until updated utc when");
  static const std::vector<std::string> kQuantityWords = name_stems(
      "amount balance by bytes count cpu duration elapsed id latency price response revenue "
      "runtime "
      "size timeout total uptime");
  const std::string lower = ascii_lower(column.name + ' ' + column.type);
  const auto contains = [&](const char* part) { return lower.find(part) != std::string::npos; };
  return (contains("date") || contains("time") || name_has_any(column.name, kTimeWords)) &&
         !name_has_any(column.name, kQuantityWords);
}

/// Never rounds to 0% or 100%.
std::string format_share(size_t count, size_t total) {
  const double percent = 100 * static_cast<double>(count) / static_cast<double>(total);
  const double margin = std::min(percent, 100 - percent);
  return fmt::format("{:.{}f}%", percent, margin >= 1 ? 0 : margin > 0.095 ? 1 : 2);
}

struct DateTexts {
  std::vector<std::string_view> texts;
  size_t count = 0;
};

}  // namespace

double parse_timestamp_text(std::string_view text) {
  int64_t number = 0;
  const bool is_parsed =
      text.size() >= 9 && std::from_chars(text.begin(), text.end(), number).ptr == text.end();
  return is_parsed ? static_cast<double>(number) : 0;
}

StorageSummary describe_storage(const Column& column, const Tally& tally) {
  const bool is_named_time = is_time_column(column);
  std::map<std::string_view, DateTexts> dates;  // By layout.
  std::vector<double> text_numbers;
  size_t empty_count = 0;
  for (const auto& [text, count] : tally.get_text_counts()) {
    if (text.empty()) empty_count = count;
    if (const std::string_view layout = find_date_layout(text); !layout.empty()) {
      dates[layout].texts.push_back(text);
      dates[layout].count += count;
    } else if (const double number = is_named_time ? parse_timestamp_text(text) : 0; number > 0) {
      text_numbers.insert(text_numbers.end(), count, number);
    }
  }

  std::multimap<size_t, std::string, std::greater<>> forms;
  const auto add_epochs = [&](const std::vector<double>& numbers, const char* suffix) {
    size_t count = 0;
    for (const EpochGroup& group : group_by_epoch(numbers)) {
      forms.emplace(group.count, group.describe() + suffix);
      count += group.count;
    }
    return count;
  };
  const std::vector<double>& numbers = tally.get_numbers();
  const size_t epoch_count = is_named_time || !dates.empty() ? add_epochs(numbers, "") : 0;
  size_t date_text_count = add_epochs(text_numbers, " as text");
  const size_t text_count = tally.get_text_count();
  if (forms.size() == 1 &&
      (text_count == 0 || (numbers.empty() && date_text_count + empty_count == text_count)))
    return {forms.begin()->second};
  for (const auto& [layout, group] : dates) {
    const std::string description = describe_dates(group.texts);
    forms.emplace(group.count, description.empty()
                                   ? "date text"
                                   : description.substr(0, description.find(", '")) + " text");
    date_text_count += group.count;
  }
  const size_t other_text_count = text_count - date_text_count - empty_count;
  // Free text that is now and then a date is not a date column, and '' is a missing date.
  if (numbers.empty() &&
      (date_text_count <= other_text_count || (forms.size() == 1 && other_text_count == 0)))
    return {};
  for (const auto& [count, name] :
       {std::pair(numbers.size() - epoch_count, epoch_count > 0 ? "other numbers" : "numbers"),
        std::pair(other_text_count, date_text_count > 0 ? "other text" : "text"),
        std::pair(empty_count, "empty text")}) {
    if (count > 0) forms.emplace(count, name);
  }
  if (forms.size() < 2) return {};
  std::vector<std::string> parts;
  for (const auto& [count, name] : forms) {
    if (parts.size() < kMaxForms)
      parts.push_back(format_share(count, numbers.size() + text_count) + ' ' + name);
  }
  return {"mixed storage: " + join(parts, ", "), true};
}

}  // namespace rowtalk
