#include "epochs.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk {
namespace {

namespace chrono = std::chrono;

constexpr double kSecondsPerYear = 365.2425 * 86'400;
constexpr double kUnixOffset2001 = 978'307'200;
constexpr double kUnixOffset1601 = -11'644'473'600;

/// Of two plausible epochs, the earlier in this list gives the more recent date.
constexpr auto kEpochs = std::to_array<Epoch>({
    {"seconds since 2001-01-01", 1, kUnixOffset2001, 2005, false},
    {"nanoseconds since 2001-01-01", 1e9, kUnixOffset2001, 2008, false},
    {"microseconds since 1601-01-01", 1e6, kUnixOffset1601, 1990, true},
    {"100 ns ticks since 1601-01-01", 1e7, kUnixOffset1601, 1990, true},
    {"100 ns ticks since 0001-01-01", 1e7, -62'135'596'800, 1990, false},
    {"Unix seconds", 1, 0, 1973, true},
    {"Unix milliseconds", 1e3, 0, 1973, true},
    {"Unix microseconds", 1e6, 0, 1973, true},
    {"Unix nanoseconds", 1e9, 0, 1990, true},
    {"Julian days", 1.0 / 86'400, -2'440'587.5 * 86'400, 1800, true},
});

double encode_unix_seconds(const Epoch& epoch, double seconds) {
  return (seconds - epoch.unix_offset) * epoch.units_per_second;
}

/// The range of numbers that are plausible dates.
struct PlausibleRange {
  explicit PlausibleRange(const Epoch& epoch) {
    const double now =
        chrono::duration<double>(chrono::system_clock::now().time_since_epoch()).count();
    min = encode_unix_seconds(epoch, (epoch.min_year - 1970) * kSecondsPerYear);
    max = encode_unix_seconds(
        epoch, epoch.allows_future ? 130 * kSecondsPerYear : now + 2 * kSecondsPerYear);
  }

  bool operator()(double number) const { return number >= min && number < max; }

  double min;
  double max;
};

}  // namespace

double Epoch::encode(chrono::sys_days day) const {
  return encode_unix_seconds(*this, chrono::duration<double>(day.time_since_epoch()).count());
}

int Epoch::decode_year(double number) const {
  const chrono::duration<double> seconds(number / units_per_second + unix_offset);
  const chrono::sys_days day(chrono::floor<chrono::days>(seconds));
  return static_cast<int>(chrono::year_month_day(day).year());
}

std::string EpochGroup::describe() const {
  if (epochs.size() == 1) return epochs[0]->name;
  std::vector<std::string> readings;
  for (const Epoch* epoch : epochs) {
    const int first = epoch->decode_year(min);
    const int last = epoch->decode_year(max);
    readings.push_back(first == last ? fmt::format("{} (in {})", epoch->name, first)
                                     : fmt::format("{} ({} to {})", epoch->name, first, last));
  }
  return join(readings, " or ");
}

std::vector<EpochGroup> group_by_epoch(std::span<const double> numbers) {
  std::vector<double> remaining;  // 0 and -1 commonly stand for "never".
  std::ranges::copy_if(numbers, std::back_inserter(remaining),
                       [](double number) { return number > 0; });
  const size_t total = remaining.size();
  std::vector<EpochGroup> groups;
  while (true) {
    std::array<size_t, kEpochs.size()> counts{};
    std::ranges::transform(kEpochs, counts.begin(), [&](const Epoch& epoch) {
      return std::ranges::count_if(remaining, PlausibleRange(epoch));
    });
    const auto best = std::ranges::max_element(counts);
    if (*best == 0) break;
    const PlausibleRange range(kEpochs.at(static_cast<size_t>(best - counts.begin())));
    const auto outside = std::ranges::partition(remaining, range).begin();
    const auto [min, max] = std::minmax_element(remaining.begin(), outside);
    EpochGroup group{{}, *best, *min, *max};
    for (const Epoch& epoch : kEpochs) {
      // A few outliers do not rule out an epoch.
      const auto shared =
          static_cast<size_t>(std::count_if(remaining.begin(), outside, PlausibleRange(epoch)));
      if (10 * shared >= 9 * *best) group.epochs.push_back(&epoch);
    }
    groups.push_back(std::move(group));
    remaining.erase(remaining.begin(), outside);
  }
  if (2 * remaining.size() >= total) groups.clear();
  return groups;
}

}  // namespace rowtalk
