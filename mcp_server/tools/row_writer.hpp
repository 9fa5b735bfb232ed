#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engines/engine.hpp"
#include "json_values.hpp"
#include "tools/tool_context.hpp"

namespace rowtalk {

// The parts of a result's text. Rows go between the two ends, with commas between them.
std::string opening_of(std::span<const std::string_view> columns);
void append_row(std::string& text, std::span<const Cell> row, size_t max_cell_bytes,
                Decimals decimals);
/// With a `note`, it says that rows were left out.
std::string closing_of(size_t rows, std::string_view note = "");

/// Writes rows straight into the text of a result, and stops the engine at the cap.
class RowWriter : public RowSink {
 public:
  /// Says how to go on when rows are left out, given how many were returned.
  using Advice = std::function<std::string(size_t rows)>;

  RowWriter(ResultLimits limits, Advice advice, Decimals decimals)
      : limits_(limits), advice_(std::move(advice)), decimals_(decimals) {}

  void begin(std::span<const std::string_view> columns) override;
  bool add(std::span<const Cell> row) override;
  size_t most_rows() const override { return limits_.rows + 1; }

  bool has_result() const { return !text_.empty(); }

  /// The JSON object, with `members` (JSON text, each followed by a comma) before the rows. Nothing
  /// if the cap has no room for the columns and one row.
  std::optional<std::string> finish(std::string_view members = "");

 private:
  std::string ending(size_t rows, bool truncated) const;
  void add_row(std::span<const Cell> row, size_t max_cell_bytes);
  bool fits_alone(size_t start) const;

  ResultLimits limits_;
  Advice advice_;
  Decimals decimals_;
  std::string text_;
  std::vector<size_t> ends_;  ///< Of the text before any row, then of each row.
  bool truncated_ = false;
};

}  // namespace rowtalk
