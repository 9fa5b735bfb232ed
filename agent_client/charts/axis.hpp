#pragma once

#include <span>
#include <string>
#include <vector>

#include "charts/chart.hpp"

/// What the terminal's charts and SVG's share.
namespace rowtalk::charts {

struct Range {
  double least;
  double most;  ///< Always above `least`.

  /// Where `value` lies, from 0 to 1.
  double share(double value) const { return (value - least) / (most - least); }
};

/// It holds 0 for bars, whose lengths would otherwise mislead.
Range range_of(std::span<const Series> series, Kind kind);

struct Axis {
  Range range;
  std::vector<std::string> ticks;  ///< Evenly spaced, from `least` to `most`. At least two.
};

/// `range` widened to round numbers, in about five steps.
Axis axis_over(Range range);

struct Caption {
  size_t label;  ///< An index.
  double start;
};

/// As many of a line's labels as fit under a plot of `width` without touching, from left to right.
/// Each column of text takes `column_width`, and a label up to kMaxCaptionColumns of them.
std::vector<Caption> captions_of(const Chart& chart, double width, double column_width);

inline constexpr size_t kMaxCaptionColumns = 20;

/// A value as it stands beside its bar: exact, but for a fraction with a long tail.
std::string brief(const Value& value);

}  // namespace rowtalk::charts
