#include "terminal/styled.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "terminal/width.hpp"

namespace rowtalk::terminal {

void append_styled(std::string& out, std::string_view text, Style style) {
  // In the order of Style's bits.
  constexpr std::array kCodes = {"1", "2", "3", "4", "31", "32", "33", "34", "35", "36"};
  if (style == Style::plain) {
    out += text;
    return;
  }
  out += "\x1b[";
  for (size_t bit = 0; bit < kCodes.size(); ++bit) {
    if ((static_cast<size_t>(style) >> bit & 1) != 0) out.append(kCodes.at(bit)) += ';';
  }
  out.back() = 'm';
  out.append(text) += "\x1b[0m";
}

Line& Line::add(std::string_view text, Style style) {
  const size_t begin = text_.size();
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    text_ += text;
  } else {
    text_ += printable(text);
  }
  mark({begin, text_.size(), style});
  return *this;
}

Line& Line::add(const Line& other) {
  const size_t shift = text_.size();
  text_ += other.text_;
  for (const Run& run : other.runs_) mark({run.begin + shift, run.end + shift, run.style});
  return *this;
}

Line& Line::add_spaces(size_t count) {
  text_.append(count, ' ');
  return *this;
}

Line& Line::trim_end() {
  text_.resize(text_.find_last_not_of(' ') + 1);
  while (!runs_.empty() && runs_.back().begin >= text_.size()) runs_.pop_back();
  if (!runs_.empty()) runs_.back().end = std::min(runs_.back().end, text_.size());
  return *this;
}

void Line::mark(const Run& run) {
  if (run.style == Style::plain || run.begin == run.end) return;
  if (!runs_.empty() && runs_.back().end == run.begin && runs_.back().style == run.style) {
    runs_.back().end = run.end;
  } else {
    runs_.push_back(run);
  }
}

size_t Line::width() const { return width_of(text_); }

Line Line::slice(size_t begin, size_t end) const {
  Line part;
  part.text_ = text_.substr(begin, end - begin);
  auto run = std::ranges::upper_bound(runs_, begin, {}, &Run::end);
  for (; run != runs_.end() && run->begin < end; ++run) {
    part.mark({std::max(run->begin, begin) - begin, std::min(run->end, end) - begin, run->style});
  }
  return part;
}

Line Line::cut_to(size_t width) const {
  if (fitting_prefix(text_, width).size() == text_.size()) return *this;
  if (width == 0) return {};
  return slice(0, fitting_prefix(text_, width - 1).size()).add("…", Style::dim);
}

void Line::render(std::string& out, bool colour) const {
  const std::string_view text = text_;
  size_t done = 0;
  if (colour) {
    for (const Run& run : runs_) {
      out += text.substr(done, run.begin - done);
      append_styled(out, text.substr(run.begin, run.end - run.begin), run.style);
      done = run.end;
    }
  }
  out += text.substr(done);
}

std::string render(const Lines& lines, bool colour) {
  std::string bytes;
  for (const Line& line : lines) {
    line.render(bytes, colour);
    bytes += '\n';
  }
  return bytes;
}

void add_text(Lines& lines, std::string_view text, Style style) {
  constexpr size_t kTabWidth = 4;
  if (lines.empty()) lines.emplace_back();
  while (true) {
    const size_t end = text.find_first_of("\n\t");
    std::string_view part = text.substr(0, end);
    if (end != std::string_view::npos && text[end] == '\n' && part.ends_with('\r')) {
      part.remove_suffix(1);
    }
    lines.back().add(part, style);
    if (end == std::string_view::npos) return;
    if (text[end] == '\n') {
      lines.emplace_back();
    } else {
      lines.back().add_spaces(kTabWidth);
    }
    text.remove_prefix(end + 1);
  }
}

Lines lines_of(std::string_view text, Style style) {
  Lines lines;
  add_text(lines, text, style);
  return lines;
}

Lines wrap(const Line& line, size_t width) {
  const std::string_view text = line.text();
  if (text.size() <= width) return {line};
  Lines lines;
  for (size_t begin = 0; begin < text.size();) {
    size_t end = begin;
    size_t last_gap = begin;
    bool has_word = false;
    for (size_t used = 0; end < text.size();) {
      const Glyph glyph = first_glyph(text.substr(end));
      if (has_word && (text[end] == ' ' || text[end - 1] == ' ' || glyph.width > 1)) last_gap = end;
      used += glyph.width;
      if (used > width && end > begin) break;
      has_word = has_word || text[end] != ' ';
      end += glyph.bytes;
    }
    if (end < text.size() && last_gap > begin) end = last_gap;
    lines.push_back(std::move(line.slice(begin, end).trim_end()));
    begin = text.find_first_not_of(' ', end);
  }
  return lines;
}

void hang(Lines& out, const Lines& body, const Line& first, const Line& rest, size_t width) {
  constexpr size_t kLeastRoom = 8;
  const size_t indent = std::max(first.width(), rest.width());
  const size_t room = std::max(width, indent + kLeastRoom) - indent;
  const Line* margin = &first;
  for (const Line& line : body) {
    for (const Line& part : wrap(line, room)) {
      out.emplace_back(*margin).add(part).trim_end();
      margin = &rest;
    }
  }
}

void hang(Lines& out, const Lines& body, const Line& first, size_t width) {
  hang(out, body, first, Line().add_spaces(first.width()), width);
}

std::string repeated(std::string_view text, size_t count) {
  std::string out;
  while (count-- > 0) out += text;
  return out;
}

}  // namespace rowtalk::terminal
