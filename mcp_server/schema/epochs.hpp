#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

namespace rowtalk {

/// A way to store a point in time as a number.
struct Epoch {
  const char* name;
  double units_per_second;
  double unix_offset;  ///< Its zero, in Unix seconds.
  int min_year;        ///< Earlier dates are implausible in this encoding.
  bool allows_future;  ///< Dates up to 2100 are plausible; otherwise up to two years from now.

  double encode(std::chrono::sys_days day) const;
  int decode_year(double number) const;
};

/// Numbers that are plausible dates under the same epochs.
struct EpochGroup {
  std::vector<const Epoch*> epochs;  ///< Several if the numbers are ambiguous.
  size_t count = 0;
  double min = 0;
  double max = 0;

  /// Such as "Unix seconds", or each epoch with the years that it gives.
  std::string describe() const;
};

/// The largest group first. Empty unless most of the positive `numbers` are plausible dates.
std::vector<EpochGroup> group_by_epoch(std::span<const double> numbers);

}  // namespace rowtalk
