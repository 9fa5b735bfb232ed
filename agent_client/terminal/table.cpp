#include "terminal/table.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace rowtalk::terminal {
namespace {

constexpr size_t kBatchRows = 1000;
constexpr size_t kBatchBytes = 1 << 20;
constexpr size_t kGapWidth = 3;

/// Text wrapped narrower than this reads worse than a block for each row.
constexpr size_t kLeastTextWidth = 14;

/// Where the width is unlimited, a longer cell juts out, so that it does not pad every other row.
constexpr size_t kMostPaddedWidth = 120;

const Line& gap() {
  static const Line line = Line(" ").add("│", Style::dim).add(" ");
  return line;
}

size_t fraction_width_of(const Line& number) {
  return number.text().size() - std::min(number.text().find('.'), number.text().size());
}

}  // namespace

Table::Table(const std::vector<Line>& headings, Options options, Output output)
    : options_(options), output_(std::move(output)) {
  for (const Line& heading : headings) columns_.push_back({Line(heading.text(), Style::bold)});
}

void Table::add(std::vector<Cell> row) {
  row.resize(columns_.size(), Cell{.absent = true});
  for (size_t i = 0; i < row.size(); ++i) {
    const Cell& cell = row[i];
    Column& column = columns_[i];
    held_bytes_ += sizeof(Cell) + cell.text.text().size();
    if (cell.number) {
      const size_t fraction = fraction_width_of(cell.text);
      column.fraction_width = std::max(column.fraction_width, fraction);
      column.whole_width = std::max(column.whole_width, cell.text.width() - fraction);
      continue;
    }
    column.has_text = column.has_text || !cell.absent;
    column.text_width = std::max(column.text_width, cell.text.width());
    for (const Line& line : cell.more) {
      column.text_width = std::max(column.text_width, line.width());
      held_bytes_ += sizeof(Line) + line.text().size();
    }
  }
  held_.push_back(std::move(row));
  if (held_.size() >= kBatchRows || held_bytes_ >= kBatchBytes) flush();
}

void Table::flush() {
  if (columns_.empty()) return;
  Lines out;
  vertical_ = vertical_ || !share_width();
  if (!started_ && !vertical_) draw_heading(out);
  started_ = true;
  for (const std::vector<Cell>& row : held_) {
    ++rows_drawn_;
    vertical_ ? draw_block(out, row) : draw_row(out, row);
  }
  held_.clear();
  held_bytes_ = 0;
  output_(out);
}

bool Table::share_width() {
  // Sets each width with text capped at `cap`, and returns the width of the table.
  const auto apply = [&](size_t cap) {
    size_t total = 1 + kGapWidth * (columns_.size() - 1);
    for (Column& column : columns_) {
      const size_t text = std::min(std::max(column.text_width, column.heading.width()), cap);
      column.width = std::max({text, column.number_width(), size_t{1}});
      total += column.width;
    }
    return total;
  };
  if (options_.width == kUnlimited) return apply(kMostPaddedWidth) > 0;
  for (size_t cap = std::max(options_.width, kLeastTextWidth); cap >= kLeastTextWidth; --cap) {
    if (apply(cap) <= options_.width) return true;
  }
  return false;
}

Lines Table::fitted(const Cell& cell, size_t width) {
  if (options_.width == kUnlimited) width = kUnlimited;
  Lines lines = wrap(cell.text, width);
  for (const Line& line : cell.more) std::ranges::move(wrap(line, width), back_inserter(lines));
  if (lines.size() > options_.max_cell_lines) {
    lines.resize(options_.max_cell_lines);
    lines.back() = lines.back().add("…", Style::dim).cut_to(width);
    has_cut_ = true;
  }
  return lines;
}

void Table::draw_heading(Lines& out) {
  std::vector<Cell> headings;
  std::string rule;
  for (const Column& column : columns_) {
    headings.push_back({.text = column.heading, .absent = true});
    rule += (rule.empty() ? "─" : "─┼─") + repeated("─", column.width);
  }
  draw_row(out, headings);
  out.emplace_back(rule, Style::dim);
  if (out.back().width() < options_.width) out.back().add("─", Style::dim);
}

void Table::place(Line& line, size_t index, const Line& text, const Cell& cell) const {
  const Column& column = columns_[index];
  index == 0 ? line.add_spaces(1) : line.add(gap());
  const size_t spare = column.width - std::min(text.width(), column.width);
  size_t after = spare;
  if (cell.number) {
    after = std::min(spare, column.fraction_width - fraction_width_of(text));
  } else if (cell.absent && column.to_the_right()) {
    after = 0;
  }
  line.add_spaces(spare - after).add(text).add_spaces(after);
}

void Table::draw_row(Lines& out, const std::vector<Cell>& row) {
  // Only a cell that takes several lines has an entry, so most rows allocate nothing here.
  std::vector<Lines> tall;
  size_t height = 1;
  for (size_t i = 0; i < row.size(); ++i) {
    const bool fits = options_.width == kUnlimited || row[i].text.width() <= columns_[i].width;
    if (fits && row[i].more.empty()) continue;
    tall.resize(row.size());
    tall[i] = fitted(row[i], columns_[i].width);
    height = std::max(height, tall[i].size());
  }
  const Line blank;
  for (size_t level = 0; level < height; ++level) {
    Line& line = out.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      if (tall.empty() || tall[i].empty()) {
        place(line, i, level == 0 ? row[i].text : blank, row[i]);
      } else {
        place(line, i, level < tall[i].size() ? tall[i][level] : blank, row[i]);
      }
    }
    line.trim_end();
  }
}

void Table::draw_block(Lines& out, const std::vector<Cell>& row) {
  size_t label_width = 0;
  size_t value_width = 0;
  for (const Column& column : columns_) {
    label_width = std::max(label_width, std::min(column.heading.width(), options_.width / 3));
    value_width = std::max({value_width, column.text_width, column.number_width()});
  }
  const size_t margin = 1 + label_width + kGapWidth;
  const size_t room = std::max(options_.width, margin + 1) - margin;
  const std::string title = fmt::format(" row {} ", rows_drawn_);
  const size_t rule = std::max(margin + std::min(value_width, room), title.size() + 1);
  out.emplace_back("─" + title + repeated("─", rule - title.size() - 1), Style::dim);
  for (size_t i = 0; i < row.size(); ++i) {
    Line label = columns_[i].heading.cut_to(label_width);
    for (const Line& value : fitted(row[i], room)) {
      Line& line = out.emplace_back(" ").add(label).add_spaces(label_width - label.width());
      line.add(gap()).add(value).trim_end();
      label = {};
    }
  }
}

}  // namespace rowtalk::terminal
