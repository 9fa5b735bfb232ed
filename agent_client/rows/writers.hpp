#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "rows/rows.hpp"

/// Rows as the text of a file. docs/export.md gives each format.
namespace rowtalk::rows {

/// Takes the text in large pieces, each of which ends a line.
using Output = std::function<void(std::string_view text)>;

/// With `guard_formulas`, text that a spreadsheet would run gets a leading apostrophe.
std::unique_ptr<Sink> csv_writer(Output output, bool guard_formulas);

std::unique_ptr<Sink> json_writer(Output output);
std::unique_ptr<Sink> markdown_writer(Output output);

}  // namespace rowtalk::rows
