#include "dates.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk {
namespace {

constexpr auto kDates =
    std::to_array<std::string_view>({"YYYY-MM-DD", "YYYY/MM/DD", "DD/MM/YYYY", "MM/DD/YYYY",
                                     "DD-MM-YYYY", "MM-DD-YYYY", "DD.MM.YYYY", "YYYY-MM"});

/// The shape of the time that follows a date, such as "THH:MM:SSZ". Nothing if it is no time.
std::optional<std::string> time_format(std::string_view time) {
  if (time.empty()) return "";
  constexpr size_t kLongest = 25;
  if (time.size() < 6 || time.size() > kLongest || (time[0] != ' ' && time[0] != 'T') ||
      time[3] != ':' || time.find_first_not_of("0123456789:.+-Z ", 1) != std::string_view::npos) {
    return std::nullopt;
  }
  std::string format =
      time[0] + std::string(time.substr(6).starts_with(':') ? "HH:MM:SS" : "HH:MM");
  if (time.find('.') != std::string_view::npos) format += ".fff";
  if (time.find_first_of("+-") != std::string_view::npos) format += "+HH:MM";
  return time.ends_with('Z') ? format + 'Z' : format;
}

/// The date at the start of `text` as the number YYYYMMDD, if it is one in `format`.
std::optional<int> day_number(std::string_view text, std::string_view format) {
  if (text.size() < format.size()) return std::nullopt;
  std::array<int, 3> parts = {};
  for (size_t i = 0; i < format.size(); ++i) {
    const size_t part = std::string_view("YMD").find(format[i]);
    const bool is_digit = text[i] >= '0' && text[i] <= '9';
    if (part >= parts.size() ? text[i] != format[i] : !is_digit) return std::nullopt;
    if (is_digit) parts.at(part) = parts.at(part) * 10 + (text[i] - '0');
  }
  const auto [year, month, day] = parts;
  if (month < 1 || month > 12 || day > 31) return std::nullopt;
  return (year * 100 + month) * 100 + day;
}

struct Reading {
  std::string format;
  std::string_view first;
  std::string_view last;
};

std::optional<Reading> read_as(const std::vector<std::string_view>& texts, std::string_view date) {
  using Moment = std::pair<int, std::string_view>;
  std::optional<std::pair<Moment, Moment>> range;
  std::optional<std::string> time;
  bool times_vary = false;
  for (const std::string_view text : texts) {
    if (text.empty()) continue;
    const std::optional<int> day = day_number(text, date);
    const auto own_time = day ? time_format(text.substr(date.size())) : std::nullopt;
    if (!own_time) return std::nullopt;
    times_vary = times_vary || (time && time != own_time);
    time = own_time;
    const Moment moment(*day, text);
    if (!range) range.emplace(moment, moment);
    range = {std::min(range->first, moment), std::max(range->second, moment)};
  }
  if (!range) return std::nullopt;
  return Reading{std::string(date) + (times_vary ? " with times in mixed formats" : *time),
                 range->first.second, range->second.second};
}

}  // namespace

std::string_view find_date_layout(std::string_view text) {
  for (const std::string_view format : kDates) {
    if (!day_number(text, format) || !time_format(text.substr(format.size()))) continue;
    if (!format.starts_with("MM")) return format;
    return format[2] == '/' ? "DD/MM/YYYY" : "DD-MM-YYYY";
  }
  return {};
}

std::optional<std::chrono::sys_days> parse_iso_date(std::string_view text) {
  const int number = day_number(text, kDates[0]).value_or(0);
  const auto date = std::chrono::year(number / 10'000) / (number / 100 % 100) / (number % 100);
  return date.ok() ? std::optional<std::chrono::sys_days>(date) : std::nullopt;
}

std::string describe_dates(const std::vector<std::string_view>& texts) {
  std::vector<Reading> readings;
  for (const std::string_view date : kDates) {
    if (auto reading = read_as(texts, date)) readings.push_back(std::move(*reading));
  }
  if (readings.empty()) return {};
  if (readings.size() > 1) return fmt::format("{} or {}", readings[0].format, readings[1].format);
  return fmt::format("{}, '{}' to '{}'", readings[0].format, readings[0].first, readings[0].last);
}

}  // namespace rowtalk
