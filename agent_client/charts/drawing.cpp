#include "charts/drawing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "axis.hpp"

namespace rowtalk::charts {
namespace {

using terminal::Line;
using terminal::Lines;
using terminal::repeated;
using terminal::Style;

constexpr std::array<Style, kMaxSeries> kColours = {Style::cyan,  Style::yellow, Style::magenta,
                                                    Style::green, Style::blue,   Style::red};
constexpr size_t kLeastPlotWidth = 8;
constexpr size_t kMostWidth = 120;

size_t rounded(double value) { return static_cast<size_t>(std::lround(value)); }

size_t room_after(size_t used, size_t width) {
  return std::max(width, used + kLeastPlotWidth) - used;
}

Line padded(const Line& line, size_t width) {
  Line cut = line.cut_to(width);
  return std::move(cut.add_spaces(width - cut.width()));
}

/// A bar to the right of the axis is drawn to an eighth of a column, and one to its left to a half.
std::string bar_of(double columns) {
  constexpr std::array kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  if (columns == 0) return "";
  if (columns < 0) {
    const size_t halves = std::max<size_t>(rounded(-columns * 2), 1);
    return repeated("▐", halves % 2) + repeated("█", halves / 2);
  }
  const size_t eighths = std::max<size_t>(rounded(columns * 8), 1);
  return repeated("█", eighths / 8) + kEighths.at(eighths % 8);
}

void draw_bars(Lines& out, const Chart& chart, size_t width) {
  size_t label_width = 0;
  size_t name_width = 0;
  size_t value_width = 0;
  for (const std::string& label : chart.labels) {
    label_width = std::max(label_width, std::min(Line(label).width(), width / 3));
  }
  for (const Series& series : chart.series) {
    if (chart.series.size() > 1) {
      name_width = std::max(name_width, std::min(Line(series.name).width() + 2, width / 5));
    }
    for (const auto& value : series.values)
      value_width = std::max(value_width, value ? brief(*value).size() : 1);
  }
  const Range range = range_of(chart.series, Kind::bar);
  const size_t room = room_after(label_width + name_width + value_width + 5, width);
  const double scale = static_cast<double>(room) / (range.most - range.least);
  const auto left = static_cast<size_t>(std::ceil(-range.least * scale));

  for (size_t row = 0; row < chart.labels.size(); ++row) {
    for (size_t i = 0; i < chart.series.size(); ++i) {
      const auto& value = chart.series[i].values[row];
      const double columns = value ? value->number * scale : 0;
      const Line bar(bar_of(columns), kColours.at(i));
      Line& line =
          out.emplace_back(" ").add(padded(Line(i == 0 ? chart.labels[row] : ""), label_width));
      line.add(padded(Line("  " + chart.series[i].name, Style::dim), name_width)).add(" ");
      columns < 0 ? line.add_spaces(left - std::min(left, bar.width())).add(bar)
                  : line.add_spaces(left);
      line.add("│", Style::dim).add(columns < 0 ? Line() : bar).add(" ");
      line.add(value ? Line(brief(*value)) : Line("–", Style::dim));
    }
  }
}

/// A grid of Braille characters, each of which holds two dots across and four down.
class Canvas {
 public:
  struct Point {
    double x;  ///< From 0 at the left to 1.
    double y;  ///< From 0 at the foot to 1.
  };

  Canvas(size_t columns, size_t rows) : columns_(columns), rows_(rows), cells_(columns * rows) {}

  void join(Point from, Point to, Style style) {
    // 0 and 1 are in the middle of the outer rows, level with their ticks.
    const auto across = static_cast<double>(columns_ * 2 - 1);
    const auto down = static_cast<double>((rows_ - 1) * 4);
    const size_t steps =
        1 + rounded(std::max(std::abs(to.x - from.x) * across, std::abs(to.y - from.y) * down));
    for (size_t step = 0; step <= steps; ++step) {
      const double share = static_cast<double>(step) / static_cast<double>(steps);
      const size_t x = rounded(std::lerp(from.x, to.x, share) * across);
      const size_t y = 2 + rounded(std::clamp(1 - std::lerp(from.y, to.y, share), 0.0, 1.0) * down);
      constexpr std::array<std::array<unsigned, 4>, 2> kDots = {
          {{1, 2, 4, 0x40}, {8, 0x10, 0x20, 0x80}}};
      Cell& cell = cells_.at(y / 4 * columns_ + x / 2);
      cell = {cell.dots | kDots.at(x % 2).at(y % 4), style};
    }
  }

  Line row(size_t index) const {
    Line line;
    for (const Cell& cell : std::span(cells_).subspan(index * columns_, columns_)) {
      // U+2800 and the dots, in UTF-8.
      const std::string braille = {'\xe2', static_cast<char>(0xa0 | cell.dots >> 6),
                                   static_cast<char>(0x80 | (cell.dots & 0x3f))};
      line.add(cell.dots == 0 ? " " : braille, cell.style);
    }
    return line;
  }

 private:
  struct Cell {
    unsigned dots = 0;
    Style style = Style::plain;
  };

  size_t columns_;
  size_t rows_;
  std::vector<Cell> cells_;
};

void draw_captions(Lines& out, const Chart& chart, size_t margin, size_t columns) {
  std::vector<bool> ticked(columns);
  Line captions;
  for (const auto& [label, start] : captions_of(chart, static_cast<double>(columns), 1)) {
    ticked.at(rounded(chart.positions[label] * static_cast<double>(columns * 2 - 1)) / 2) = true;
    captions.add_spaces(rounded(start) - std::min(rounded(start), captions.width()));
    captions.add(Line(chart.labels[label]).cut_to(std::min(columns, kMaxCaptionColumns)));
  }
  std::string rule = "└";
  for (const bool tick : ticked) rule += tick ? "┬" : "─";
  out.emplace_back().add_spaces(margin).add(rule, Style::dim);
  out.emplace_back().add_spaces(margin + 1).add(captions);
}

void draw_lines(Lines& out, const Chart& chart, std::span<const Series> all, size_t width) {
  const Axis axis = axis_over(range_of(all, Kind::line));
  const size_t steps = axis.ticks.size() - 1;
  const size_t rows_per_step = (10 + steps - 1) / steps;
  const size_t margin = 2 + std::ranges::max(axis.ticks, {}, &std::string::size).size();
  const size_t columns = room_after(margin + 2, width);
  const size_t rows = steps * rows_per_step + 1;

  Canvas canvas(columns, rows);
  Line legend;
  for (size_t i = 0; i < all.size(); ++i) {
    std::optional<Canvas::Point> last;
    for (size_t label = 0; label < chart.labels.size(); ++label) {
      const auto& value = all[i].values[label];
      if (!value) continue;
      const Canvas::Point point{chart.positions[label], axis.range.share(value->number)};
      canvas.join(last.value_or(point), point, kColours.at(i));
      last = point;
    }
    legend.add(i == 0 ? "──" : "   ──", kColours.at(i)).add(" " + all[i].name);
  }
  if (chart.series.size() > 1) hang(out, {legend}, Line().add_spaces(margin + 1), width);
  for (size_t row = 0; row < rows; ++row) {
    const bool ticked = row % rows_per_step == 0;
    const std::string tick = ticked ? axis.ticks[steps - row / rows_per_step] + ' ' : "";
    Line& line = out.emplace_back().add_spaces(margin - tick.size()).add(tick);
    line.add(ticked ? "┤" : "│", Style::dim).add(canvas.row(row)).trim_end();
  }
  draw_captions(out, chart, margin, columns);
}

}  // namespace

Lines draw(const Chart& chart, size_t width, bool colour) {
  width = std::min(width, kMostWidth);
  Lines out;
  hang(out, {Line(chart.title, Style::bold)}, Line(" "), width);
  if (chart.kind == Kind::bar) {
    draw_bars(out, chart, width);
  } else if (colour) {
    draw_lines(out, chart, chart.series, width);
  } else {
    for (const Series& series : chart.series) draw_lines(out, chart, {&series, 1}, width);
  }
  if (!chart.note.empty()) hang(out, {Line(chart.note, Style::yellow)}, Line(" "), width);
  return out;
}

}  // namespace rowtalk::charts
