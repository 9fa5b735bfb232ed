#pragma once

#include <functional>
#include <string>
#include <vector>

#include "terminal/styled.hpp"

namespace rowtalk::terminal {

/// Lays rows out in columns, in memory that does not grow with their number: they go out in
/// batches, and a column widens when a later batch needs it to.
///
/// To fit the width, the widest texts are wrapped; numbers never are. If that is not enough, each
/// row becomes a block with a line for each column.
class Table {
 public:
  struct Cell {
    Line text;
    Lines more;           ///< Its lines after the first.
    bool number = false;  ///< Set to the right, with the decimal points in line.
    bool absent = false;  ///< Follows the alignment of the rest of its column.
  };

  struct Options {
    size_t width = kUnlimited;
    size_t max_cell_lines = kUnlimited;  ///< A cell that takes more is cut, and ends in "…".
  };

  using Output = std::function<void(const Lines& lines)>;

  Table(const std::vector<Line>& headings, Options options, Output output);

  /// Missing cells are blank, and extra ones are dropped.
  void add(std::vector<Cell> row);

  /// Sends out what is held. Must be called after the last row.
  void flush();

  /// Whether `max_cell_lines` has cut anything.
  bool has_cut() const { return has_cut_; }

 private:
  struct Column {
    Line heading;
    size_t text_width = 0;      ///< Of its widest cell that is not a number.
    size_t whole_width = 0;     ///< Of its numbers, before the decimal point
    size_t fraction_width = 0;  ///< and from it on.
    bool has_text = false;
    size_t width = 0;

    size_t number_width() const { return whole_width + fraction_width; }
    bool to_the_right() const { return whole_width > 0 && !has_text; }
  };

  bool share_width();
  Lines fitted(const Cell& cell, size_t width);
  void draw_heading(Lines& out);
  void draw_row(Lines& out, const std::vector<Cell>& row);
  void draw_block(Lines& out, const std::vector<Cell>& row);
  void place(Line& line, size_t index, const Line& text, const Cell& cell) const;

  Options options_;
  Output output_;
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> held_;
  size_t held_bytes_ = 0;
  size_t rows_drawn_ = 0;
  bool started_ = false;
  bool vertical_ = false;
  bool has_cut_ = false;
};

}  // namespace rowtalk::terminal
