#include "charts/chart.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <map>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"

namespace rowtalk::charts {
namespace {

constexpr size_t kMaxTextBytes = 200;
constexpr std::string_view kNullLabel = "NULL";

/// Nothing for NaN, or beyond what leaves room for arithmetic.
std::optional<double> number_in(const std::string& text) {
  constexpr double kLargest = 1e150;
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !(std::abs(number) <= kLargest)) return std::nullopt;
  return number;
}

/// In seconds, so that times of different zones fall into their true order.
std::optional<double> time_in(const std::string& text) {
  for (const char* format : {"%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M",
                             "%Y-%m-%dT%H:%M", "%Y-%m-%d", "%Y-%m"}) {
    std::tm parts{.tm_mday = 1};
    char* rest = ::strptime(text.c_str(), format, &parts);
    if (rest == nullptr || text.find('-') != 4) continue;
    const bool has_seconds = std::string_view(format).ends_with("%S");
    const double fraction = has_seconds && *rest == '.' ? std::strtod(rest, &rest) : 0;
    std::tm zone{};
    if (*rest != '\0' && ::strptime(rest, "%z", &zone) == nullptr && !has_seconds) continue;
    return static_cast<double>(::timegm(&parts) - zone.tm_gmtoff) + fraction;
  }
  return std::nullopt;
}

/// With NaN for NULL. Empty unless all the other labels, and at least one, can be read.
std::vector<double> read_all(const std::vector<std::string>& labels,
                             std::optional<double> (*read)(const std::string&)) {
  if (std::ranges::count(labels, kNullLabel) == std::ssize(labels)) return {};
  std::vector<double> numbers;
  for (const std::string& label : labels) {
    const std::optional<double> number = label == kNullLabel ? std::nan("") : read(label);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

void add_note(Chart& chart, const std::string& note) {
  chart.note += (chart.note.empty() ? "" : " ") + note;
}

bool is_id(std::string_view name) {
  const std::string lower = ascii_lower(name);
  return lower == "id" || lower.ends_with("_id") || name.ends_with("Id");
}

template <typename T>
void reorder(std::vector<T>& items, const std::vector<size_t>& order) {
  std::vector<T> sorted;
  sorted.reserve(order.size());
  for (const size_t index : order) sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

void place_along_line(Chart& chart, std::vector<double> places) {
  if (places.empty()) {
    places.resize(chart.labels.size());
    std::iota(places.begin(), places.end(), 0);
  }
  std::vector<size_t> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  if (const size_t lost =
          std::erase_if(order, [&](size_t index) { return std::isnan(places[index]); })) {
    add_note(chart, fmt::format("Not drawn: {} labelled NULL.",
                                count_of(static_cast<int64_t>(lost), "point")));
  }
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(places[index], index); });
  reorder(places, order);
  reorder(chart.labels, order);
  for (Series& series : chart.series) reorder(series.values, order);
  const double span = places.back() - places.front();
  for (const double place : places)
    chart.positions.push_back(span > 0 ? (place - places.front()) / span : 0);
}

bool has_value(const std::vector<std::optional<Value>>& values) {
  return std::ranges::any_of(values, [](const auto& value) { return value.has_value(); });
}

}  // namespace

bool Data::Column::is_numeric() const { return !has_text && has_value(values); }

void Data::begin(std::span<const std::string> columns) {
  for (const std::string& name : columns) columns_.push_back({name});
}

void Data::add(std::span<const rows::Cell> row) {
  using CellKind = rows::Cell::Kind;
  if (++rows_ > kMaxRows) {
    fail(ErrorKind::invalid, "A chart takes up to {} rows. Group them, or add a LIMIT.", kMaxRows);
  }
  for (size_t i = 0; i < std::min(row.size(), columns_.size()); ++i) {
    Column& column = columns_[i];
    const CellKind kind = row[i].kind;
    const std::string& text = column.texts.emplace_back(
        kind == CellKind::null ? std::string(kNullLabel) : abbreviate(row[i].text, kMaxTextBytes));
    const auto number = kind == CellKind::number ? number_in(text) : std::nullopt;
    column.values.push_back(number ? std::optional(Value{*number, text}) : std::nullopt);
    if (kind == CellKind::number && !number) ++column.undrawable;
    column.has_text = column.has_text || (kind != CellKind::number && kind != CellKind::null);
  }
}

const Data::Column& Data::column(const std::string& name) const {
  std::vector<std::string> names;
  for (const Column& each : columns_) {
    if (fold_case(each.name) == fold_case(name)) return each;
    names.push_back(each.name);
  }
  fail(ErrorKind::invalid, "The result has no column \"{}\".{}", name,
       suggest(name, names, "columns"));
}

Data::Roles Data::roles(const std::vector<std::string>& wished) const {
  Roles roles;
  if (!wished.empty()) {
    roles.labels = &column(wished.front());
  } else if (const auto text = std::ranges::find_if(columns_, &Column::has_text);
             text != columns_.end()) {
    roles.labels = &*text;
  } else if (columns_.size() > 1) {
    roles.labels = &columns_.front();
  }
  for (size_t i = 1; i < wished.size(); ++i) {
    roles.values.push_back(&column(wished[i]));
    if (!roles.values.back()->is_numeric()) {
      fail(ErrorKind::invalid, "The column \"{}\" does not hold numbers.", wished[i]);
    }
  }
  for (const bool with_ids : {false, true}) {
    if (!roles.values.empty()) break;
    for (const Column& each : columns_) {
      if (&each == roles.labels || !each.is_numeric()) continue;
      if (with_ids || !is_id(each.name)) roles.values.push_back(&each);
    }
  }
  if (roles.values.empty())
    fail(ErrorKind::invalid, "The result has no column of numbers to draw.");
  if (roles.values.size() > kMaxSeries) {
    fail(ErrorKind::invalid,
         "A chart takes up to {} columns of numbers, and this has {}. Pick some.", kMaxSeries,
         roles.values.size());
  }
  return roles;
}

void Data::split(Chart& chart, const Column& groups) {
  std::map<std::string_view, size_t> label_index;
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  std::vector<std::string> labels;
  std::vector<Series> all;
  for (size_t row = 0; row < chart.labels.size(); ++row) {
    const std::string& label = chart.labels[row];
    if (!pairs.emplace(label, groups.texts[row]).second) return;  // One would hide the other.
    if (label_index.emplace(label, labels.size()).second) labels.push_back(label);
  }
  if (labels.size() == chart.labels.size()) return;
  for (size_t row = 0; row < chart.labels.size() && all.size() <= kMaxSeries; ++row) {
    auto series = std::ranges::find(all, groups.texts[row], &Series::name);
    if (series == all.end()) series = all.insert(all.end(), {groups.texts[row]});
    series->values.resize(labels.size());
    series->values[label_index[chart.labels[row]]] = chart.series[0].values[row];
  }
  if (all.size() > kMaxSeries) {
    for (size_t row = 0; row < chart.labels.size(); ++row)
      chart.labels[row] += ", " + groups.texts[row];
    return;
  }
  chart.labels = std::move(labels);
  chart.series = std::move(all);
}

Chart Data::chart(const Wishes& wishes) const {
  if (rows_ == 0) fail(ErrorKind::invalid, "There are no rows to draw.");
  const auto [labels, values] = roles(wishes.columns);
  Chart chart{.title = wishes.title};
  std::vector<std::string> names;
  for (const Column* each : values) {
    chart.series.push_back({each->name, each->values});
    names.push_back(each->name);
    if (each->undrawable == 0) continue;
    add_note(chart, fmt::format("Not drawn: {} of {} (infinite, NaN or too large).",
                                count_of(each->undrawable, "value"), each->name));
  }
  for (size_t row = 0; row < rows_; ++row) {
    chart.labels.push_back(labels != nullptr ? labels->texts[row] : std::to_string(row + 1));
  }
  if (chart.title.empty()) {
    chart.title = join(names, ", ") + " by " + (labels != nullptr ? labels->name : "row");
  }
  for (const Column& each : columns_) {
    if (&each == labels || !each.has_text) continue;
    if (values.size() == 1 && wishes.columns.empty()) split(chart, each);
    break;
  }

  constexpr size_t kLeastForLine = 4;
  const std::vector<double> times = read_all(chart.labels, time_in);
  const std::vector<double> numbers = read_all(chart.labels, number_in);
  const bool suits_line = times.size() >= kLeastForLine || numbers.size() > kMaxBarLabels;
  chart.kind = wishes.kind.value_or(suits_line ? Kind::line : Kind::bar);
  if (chart.kind == Kind::line) {
    place_along_line(chart, times.empty() ? numbers : times);
  } else if (chart.labels.size() > kMaxBarLabels) {
    add_note(chart,
             fmt::format("Only the first {} of {} are drawn.", kMaxBarLabels, chart.labels.size()));
    chart.labels.resize(kMaxBarLabels);
    for (Series& series : chart.series) series.values.resize(kMaxBarLabels);
  }
  return chart;
}

}  // namespace rowtalk::charts
