#include "charts/svg.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "axis.hpp"
#include "terminal/styled.hpp"

namespace rowtalk::charts {
namespace {

using terminal::Line;

constexpr double kWidth = 800;
constexpr double kMargin = 24;
constexpr double kColumnWidth = 7.6;  // A generous guess: the font is the viewer's.
constexpr double kRowHeight = 22;
constexpr size_t kMaxLabelColumns = 32;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array<const char*, kMaxSeries> kColours = {"#0072b2", "#e69f00", "#009e73",
                                                          "#cc79a7", "#56b4e9", "#d55e00"};

/// A Line holds no control characters, which leaves markup and the two codes that XML forbids.
std::string escaped(const Line& line) {
  std::string out;
  for (const char& byte : line.text()) {
    out += byte == '&'   ? "&amp;"
           : byte == '<' ? "&lt;"
           : byte == '>' ? "&gt;"
                         : std::string_view(&byte, 1);
    if (out.ends_with("\uFFFE") || out.ends_with("\uFFFF")) out.back() = '\xbd';  // U+FFFD
  }
  return out;
}

double length_of(const Line& line) { return static_cast<double>(line.width()) * kColumnWidth; }

class Picture {
 public:
  explicit Picture(const Chart& chart) : chart_(chart) {}

  std::string svg() {
    constexpr size_t kTitleColumns = 72;
    for (const Line& line : wrap(Line(chart_.title), kTitleColumns)) {
      text(kMargin, next_row(), line, R"( font-size="17" font-weight="bold")");
    }
    if (chart_.series.size() > 1) add_legend();
    top_ += kRowHeight / 2;
    chart_.kind == Kind::bar ? add_bars() : add_lines();
    if (!chart_.note.empty()) text(kMargin, next_row(), Line(chart_.note));
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(role="img" font-family="sans-serif" font-size="13" fill="#222">)"
        "\n<title>{2}</title>\n"
        R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
        "\n{3}</svg>\n",
        kWidth, top_ + kMargin, escaped(Line(chart_.title)), body_);
  }

 private:
  /// The middle of a new row.
  double next_row() { return (top_ += kRowHeight) - kRowHeight / 2; }

  void text(double x, double middle, const Line& line, std::string_view attributes = "") {
    body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\"{}>{}</text>\n", x, middle + 4.5,
                         attributes, escaped(line));
  }

  void box(double x, double y, double width, double height, std::string_view colour) {
    body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)"
                         "\n",
                         x, y, width, height, colour);
  }

  void add_legend() {
    double x = kWidth;
    double middle = 0;
    for (size_t i = 0; i < chart_.series.size(); ++i) {
      const Line name = Line(chart_.series[i].name).cut_to(kMaxLabelColumns);
      if (x + length_of(name) + 2 * kMargin > kWidth) {
        x = kMargin;
        middle = next_row();
      }
      box(x, middle - 6, 12, 12, kColours.at(i));
      text(x + 18, middle, name);
      x += length_of(name) + 36;
    }
  }

  void add_bars() {
    double left = kMargin;
    double value_length = 0;
    for (size_t row = 0; row < chart_.labels.size(); ++row) {
      left = std::max(left,
                      kMargin + length_of(Line(chart_.labels[row]).cut_to(kMaxLabelColumns)) + 8);
      for (const Series& series : chart_.series) {
        if (series.values[row])
          value_length = std::max(value_length, length_of(Line(brief(*series.values[row]))));
      }
    }
    const Range range = range_of(chart_.series, Kind::bar);
    const double room = std::max(kWidth - kMargin - left - value_length - 6, kWidth / 4);
    const double zero = left + range.share(0) * room;
    const double top = top_;
    for (size_t row = 0; row < chart_.labels.size(); ++row) {
      const double height = kRowHeight * static_cast<double>(chart_.series.size());
      text(left - 8, top_ + height / 2, Line(chart_.labels[row]).cut_to(kMaxLabelColumns),
           R"( text-anchor="end")");
      for (size_t i = 0; i < chart_.series.size(); ++i) {
        const double middle = next_row();
        const auto& value = chart_.series[i].values[row];
        const double end = value ? left + range.share(value->number) * room : zero;
        box(std::min(zero, end), middle - 10, std::abs(end - zero), 20, kColours.at(i));
        text(std::max(zero, end) + 6, middle, Line(value ? brief(*value) : "–"));
      }
      top_ += chart_.series.size() > 1 ? 12 : 4;
    }
    box(zero - 1, top - 3, 1, top_ - top, "#666");
  }

  void add_lines() {
    constexpr double kHeight = 320;
    constexpr size_t kMostDots = 60;
    const Axis axis = axis_over(range_of(chart_.series, Kind::line));
    const double left =
        kMargin + 8 + length_of(Line(std::ranges::max(axis.ticks, {}, &std::string::size)));
    const double room = kWidth - kMargin - left;
    const double foot = top_ += kHeight;
    for (size_t i = 0; i < axis.ticks.size(); ++i) {
      const double y =
          foot - kHeight * static_cast<double>(i) / static_cast<double>(axis.ticks.size() - 1);
      box(left, y, room, 1, i == 0 ? "#666" : "#e4e4e4");
      text(left - 8, y, Line(axis.ticks[i]), R"( text-anchor="end")");
    }
    const double caption_row = next_row() + 6;
    for (const auto& [label, start] : captions_of(chart_, room, kColumnWidth)) {
      const Line caption = Line(chart_.labels[label]).cut_to(kMaxCaptionColumns);
      box(left + chart_.positions[label] * room - 0.5, foot, 1, 6, "#666");
      text(left + start + length_of(caption) / 2, caption_row, caption, R"( text-anchor="middle")");
    }
    for (size_t i = 0; i < chart_.series.size(); ++i) {
      const auto& values = chart_.series[i].values;
      std::string path;
      for (size_t label = 0; label < values.size(); ++label) {
        if (!values[label]) continue;
        const double x = left + chart_.positions[label] * room;
        const double y = foot - axis.range.share(values[label]->number) * kHeight;
        path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x, y);
        if (values.size() > kMostDots) continue;
        body_ += fmt::format(
            R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}"><title>{}</title></circle>)"
            "\n",
            x, y, kColours.at(i), escaped(Line(chart_.labels[label] + ": " + values[label]->text)));
      }
      body_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="2" )"
                           R"(stroke-linecap="round" stroke-linejoin="round"/>)"
                           "\n",
                           path, kColours.at(i));
    }
  }

  const Chart& chart_;
  std::string body_;
  double top_ = kMargin;  ///< Of what is to come.
};

}  // namespace

std::string to_svg(const Chart& chart) { return Picture(chart).svg(); }

}  // namespace rowtalk::charts
