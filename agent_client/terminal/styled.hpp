#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rowtalk::terminal {

/// Styles combine with `|`. The colours are the terminal's own, so they suit its theme.
enum class Style : uint16_t {
  plain = 0,
  bold = 1 << 0,
  dim = 1 << 1,
  italic = 1 << 2,
  underline = 1 << 3,
  red = 1 << 4,
  green = 1 << 5,
  yellow = 1 << 6,
  blue = 1 << 7,
  magenta = 1 << 8,
  cyan = 1 << 9,
};

constexpr Style operator|(Style a, Style b) {
  return static_cast<Style>(static_cast<uint16_t>(a) | static_cast<uint16_t>(b));
}

/// Appends `text`, as it is, between the escape sequences that give it `style`.
void append_styled(std::string& out, std::string_view text, Style style);

/// One line of styled text that is safe to show: whatever is added goes through `printable`.
class Line {
 public:
  Line() = default;
  explicit Line(std::string_view text, Style style = Style::plain) { add(text, style); }

  Line& add(std::string_view text, Style style = Style::plain);
  Line& add(const Line& other);
  Line& add_spaces(size_t count);
  Line& trim_end();

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  size_t width() const;

  /// The part between two byte offsets.
  Line slice(size_t begin, size_t end) const;

  /// Itself if it fits in `width` columns, otherwise its start and "…".
  Line cut_to(size_t width) const;

  /// Appends the bytes for a terminal, with no line end.
  void render(std::string& out, bool colour) const;

  bool operator==(const Line&) const = default;

 private:
  struct Run {
    size_t begin;
    size_t end;
    Style style;

    bool operator==(const Run&) const = default;
  };

  void mark(const Run& run);

  std::string text_;
  std::vector<Run> runs_;  ///< The parts that are not plain, in order.
};

using Lines = std::vector<Line>;

/// The bytes for a terminal or a file, with an end after each line.
std::string render(const Lines& lines, bool colour);

/// Stands for the width of a pipe or a file.
inline constexpr size_t kUnlimited = SIZE_MAX / 2;

/// Adds text of several lines, the first to the last of `lines`. Tabs become spaces.
void add_text(Lines& lines, std::string_view text, Style style = Style::plain);

/// `text` as at least one line.
Lines lines_of(std::string_view text, Style style = Style::plain);

/// Breaks `line` into at least one line of at most `width` columns: at spaces and between wide
/// characters, and within a word only if it is longer than a line.
Lines wrap(const Line& line, size_t width);

/// Wraps `body` to fit in `width` with `first` before its first line and `rest` before the others,
/// and appends the result to `out`.
void hang(Lines& out, const Lines& body, const Line& first, const Line& rest, size_t width);

/// As above, with spaces before the other lines.
void hang(Lines& out, const Lines& body, const Line& first, size_t width);

/// `text`, `count` times over.
std::string repeated(std::string_view text, size_t count);

}  // namespace rowtalk::terminal
