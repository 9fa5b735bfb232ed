#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowtalk {

/// If all of `texts` are dates in one format, that format and their range, as in
/// `YYYY-MM-DD, '2021-01-01' to '2025-12-22'`; otherwise "". Empty texts are ignored. Where day and
/// month cannot be told apart, it gives both formats and no range.
std::string describe_dates(const std::vector<std::string_view>& texts);

/// The layout of the date in `text`, the same for either order of day and month. Empty if `text` is
/// not a date with an optional time.
std::string_view find_date_layout(std::string_view text);

/// The `YYYY-MM-DD` that `text` starts with.
std::optional<std::chrono::sys_days> parse_iso_date(std::string_view text);

}  // namespace rowtalk
