#pragma once

#include <optional>

#include "rows/rows.hpp"
#include "terminal/table.hpp"

namespace rowtalk::terminal {

/// Shows a result as a Table. A result of any length takes the same memory.
class ResultTable : public rows::Sink {
 public:
  /// Rows past `max_rows` are left out.
  ResultTable(Table::Options options, Table::Output output, size_t max_rows = kUnlimited)
      : options_(options), output_(std::move(output)), max_rows_(max_rows) {}

  void begin(std::span<const std::string> columns) override;
  void add(std::span<const rows::Cell> row) override;
  void end() override;

  bool has_cut() const { return table_ && table_->has_cut(); }

 private:
  Table::Cell shown(const rows::Cell& cell) const;

  Table::Options options_;
  Table::Output output_;
  size_t max_rows_;
  size_t rows_ = 0;
  std::optional<Table> table_;
};

}  // namespace rowtalk::terminal
