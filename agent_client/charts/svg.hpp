#pragma once

#include <string>

#include "charts/chart.hpp"

namespace rowtalk::charts {

/// A whole SVG file. Whatever the chart's texts hold, they are only text in it.
std::string to_svg(const Chart& chart);

}  // namespace rowtalk::charts
