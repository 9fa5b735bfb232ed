#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rows/rows.hpp"

/// A result as a chart, for a terminal or as SVG.
namespace rowtalk::charts {

inline constexpr size_t kMaxRows = 10000;
inline constexpr size_t kMaxSeries = 6;
inline constexpr size_t kMaxBarLabels = 50;

enum class Kind { bar, line };

struct Value {
  double number;
  std::string text;  ///< As the database gave it.
};

struct Series {
  std::string name;
  std::vector<std::optional<Value>> values;  ///< One for each label.
};

/// It has at least one label and one series.
struct Chart {
  Kind kind;
  std::string title;
  std::vector<std::string> labels;
  /// For a line, where each label lies, rising from 0 to 1. Numbers and dates are to scale.
  std::vector<double> positions;
  std::vector<Series> series;
  std::string note;  ///< What was left out, if anything.
};

/// What is left empty is chosen from the data.
struct Wishes {
  std::optional<Kind> kind;
  std::string title;
  std::vector<std::string> columns;  ///< That of the labels, then those of the values.
};

/// Collects a result. `add` throws an `invalid` Error past kMaxRows.
class Data : public rows::Sink {
 public:
  void begin(std::span<const std::string> columns) override;
  void add(std::span<const rows::Cell> row) override;
  void end() override {}

  /// The first column that is not numbers gives the labels, and the other numbers but ids give the
  /// series. If labels repeat, a second column of text splits one series into several. Dates make
  /// a line, and other labels bars. Throws an `invalid` Error if there is nothing to draw.
  Chart chart(const Wishes& wishes) const;

 private:
  struct Column {
    std::string name;
    std::vector<std::string> texts;
    std::vector<std::optional<Value>> values;
    bool has_text = false;
    int64_t undrawable = 0;  ///< How many of its numbers are infinite, NaN or too large.

    bool is_numeric() const;
  };

  struct Roles {
    const Column* labels = nullptr;  ///< If null, rows are numbered.
    std::vector<const Column*> values;
  };

  const Column& column(const std::string& name) const;
  Roles roles(const std::vector<std::string>& wished) const;
  static void split(Chart& chart, const Column& groups);

  std::vector<Column> columns_;
  size_t rows_ = 0;
};

}  // namespace rowtalk::charts
