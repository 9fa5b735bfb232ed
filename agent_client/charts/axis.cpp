#include "axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "terminal/styled.hpp"

namespace rowtalk::charts {
namespace {

std::string tick_text(double value, double step) {
  if (value == 0) return "0";
  for (const auto& [unit, suffix] :
       {std::pair(1e9, "B"), std::pair(1e6, "M"), std::pair(1e3, "k")}) {
    if (step >= unit && step < unit * 1e4) return fmt::format("{:.12g}{}", value / unit, suffix);
  }
  return fmt::format("{:.12g}", value);
}

}  // namespace

Range range_of(std::span<const Series> series, Kind kind) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Range range = kind == Kind::bar ? Range{0, 0} : Range{kInfinity, -kInfinity};
  for (const Series& each : series) {
    for (const auto& value : each.values) {
      if (value)
        range = {std::min(range.least, value->number), std::max(range.most, value->number)};
    }
  }
  if (range.least > range.most) return {0, 1};
  const double size = std::max(std::abs(range.least), std::abs(range.most));
  // Ticks could not tell the ends of a narrower one apart.
  if (range.most - range.least > std::max(size * 1e-10, 1e-150)) return range;
  if (size < 1e-150) return {0, 1};
  return {std::min(range.least, 0.0), std::max(range.most, 0.0)};
}

Axis axis_over(Range range) {
  const double rough = (range.most - range.least) / 5;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  double step = power;
  for (const double factor : {2, 5, 10}) {
    if (step < rough) step = power * factor;
  }
  const auto first = static_cast<int64_t>(std::floor(range.least / step));
  const auto last = static_cast<int64_t>(std::ceil(range.most / step));
  Axis axis{{static_cast<double>(first) * step, static_cast<double>(last) * step}};
  for (int64_t i = first; i <= last; ++i)
    axis.ticks.push_back(tick_text(static_cast<double>(i) * step, step));
  return axis;
}

std::vector<Caption> captions_of(const Chart& chart, double width, double column_width) {
  const double gap = 3 * column_width;
  const auto length = [&](size_t label) {
    const size_t columns =
        std::min(terminal::Line(chart.labels[label]).width(), kMaxCaptionColumns);
    return static_cast<double>(columns) * column_width;
  };
  const auto start = [&](size_t label) {
    const double centred = chart.positions[label] * width - length(label) / 2;
    return std::max(0.0, std::min(centred, width - length(label)));
  };
  // The two ends say most, so the others give way to them.
  const size_t last = chart.labels.size() - 1;
  std::vector<Caption> captions{{0, 0}};
  for (size_t label = 1; label <= last; ++label) {
    const bool after_previous =
        start(label) >= captions.back().start + length(captions.back().label) + gap;
    if (after_previous && (label == last || start(label) + length(label) + gap <= start(last))) {
      captions.push_back({label, start(label)});
    }
  }
  return captions;
}

std::string brief(const Value& value) {
  constexpr size_t kLongTail = 5;
  const size_t point = value.text.find('.');
  if (point == std::string::npos || value.text.size() - point <= kLongTail) return value.text;
  return std::abs(value.number) >= 1 && std::abs(value.number) < 1e15
             ? fmt::format("{:.2f}", value.number)
             : fmt::format("{:.4g}", value.number);
}

}  // namespace rowtalk::charts
