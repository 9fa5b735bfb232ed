#pragma once

#include "charts/chart.hpp"
#include "terminal/styled.hpp"

namespace rowtalk::charts {

/// `chart` in text, for a screen of `width` columns. Without `colour` to tell lines apart, each
/// gets a plot of its own.
terminal::Lines draw(const Chart& chart, size_t width, bool colour);

}  // namespace rowtalk::charts
