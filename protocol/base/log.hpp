#pragma once

#include <string_view>

/// Diagnostics. They go to stderr, never to stdout, which may be the protocol channel. This header
/// stands in front of spdlog's to keep compile times short.
namespace rowtalk::log {

/// Names the program in each line. Debug lines show only when `verbose`.
void start(std::string_view program, bool verbose);

void debug(std::string_view message);
void warn(std::string_view message);

}  // namespace rowtalk::log
