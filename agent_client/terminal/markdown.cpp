#include "terminal/markdown.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <optional>
#include <utility>

#include <fmt/core.h>
#include <md4c.h>

#include "base/text.hpp"
#include "terminal/sql_text.hpp"
#include "terminal/table.hpp"

namespace rowtalk::terminal {
namespace {

/// Prose is hard to read in longer lines. Tables and code may take the whole width.
constexpr size_t kProseWidth = 100;

/// Deeper lists and quotes are not indented further.
constexpr size_t kMaxIndents = 8;

std::string_view text_of(const MD_ATTRIBUTE& attribute) { return {attribute.text, attribute.size}; }

std::string_view decoded(std::string_view entity) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kKnown = {
      {{"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&nbsp;", " "}}};
  for (const auto& [name, text] : kKnown) {
    if (name == entity) return text;
  }
  return entity;
}

/// Such as "-1,200.50", "$12" or "7%".
bool looks_numeric(std::string_view text) {
  if (text.starts_with("€")) text.remove_prefix(std::string_view("€").size());
  return text.find_first_not_of("0123456789.,+-$%") == std::string_view::npos &&
         text.find_first_of("0123456789") != std::string_view::npos &&
         text.find('-', 1) == std::string_view::npos;
}

/// Takes md4c's events.
class Renderer {
 public:
  /// md4c is given `parsed`, and what it points to there is taken from `source`.
  Renderer(std::string_view source, std::string_view parsed, size_t width)
      : source_(source), parsed_(parsed), width_(width) {}

  Lines take() { return std::move(out_); }

  void enter(MD_BLOCKTYPE type, void* detail) {
    end_paragraph();  // An item of a tight list has text with no paragraph around it.
    const bool in_table = type >= MD_BLOCK_THEAD && type <= MD_BLOCK_TD;
    if (!in_table && (lists_.empty() || !lists_.back().tight)) gap_ = true;
    if (type == MD_BLOCK_QUOTE) {
      margins_.push_back({Line("│ ", Style::dim), Line("│ ", Style::dim)});
    } else if (type == MD_BLOCK_UL) {
      lists_.push_back({static_cast<MD_BLOCK_UL_DETAIL*>(detail)->is_tight != 0});
    } else if (type == MD_BLOCK_OL) {
      const auto* list = static_cast<MD_BLOCK_OL_DETAIL*>(detail);
      lists_.push_back({list->is_tight != 0, list->start});
    } else if (type == MD_BLOCK_LI) {
      std::optional<unsigned>& number = lists_.back().number;
      const Line mark(number ? fmt::format("{}. ", (*number)++) : "- ");
      margins_.push_back({mark, Line().add_spaces(mark.width())});
    } else if (type == MD_BLOCK_HR) {
      emit({Line(repeated("─", std::min(room(), kProseWidth)), Style::dim)});
    } else if (type == MD_BLOCK_H) {
      push(Style::bold);
    } else if (type == MD_BLOCK_CODE) {
      code_.emplace();
    } else if (type == MD_BLOCK_TR) {
      rows_.emplace_back();
    }
  }

  void leave(MD_BLOCKTYPE type, void* detail) {
    if (type == MD_BLOCK_TH || type == MD_BLOCK_TD) {
      const Line text = text_.empty() ? Line() : std::exchange(text_, {}).front();
      rows_.back().push_back(
          {.text = text, .number = looks_numeric(text.text()), .absent = text.empty()});
    }
    end_paragraph();
    if (type == MD_BLOCK_QUOTE || type == MD_BLOCK_LI) {
      if (marked_ < margins_.size()) emit({Line()});  // It is empty.
      margins_.pop_back();
      --marked_;
    } else if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
      lists_.pop_back();
    } else if (type == MD_BLOCK_H) {
      styles_.pop_back();
    } else if (type == MD_BLOCK_CODE) {
      emit(render_code(*code_, text_of(static_cast<MD_BLOCK_CODE_DETAIL*>(detail)->lang), room()));
      code_.reset();
    } else if (type == MD_BLOCK_TABLE) {
      end_table();
    }
  }

  void enter(MD_SPANTYPE type, void* /*detail*/) {
    if (type == MD_SPAN_EM) return push(Style::italic);
    if (type == MD_SPAN_STRONG) return push(Style::bold);
    if (type == MD_SPAN_CODE) return push(Style::cyan);
    push(Style::underline);
  }

  void leave(MD_SPANTYPE type, void* detail) {
    styles_.pop_back();
    std::string_view address;
    if (type == MD_SPAN_A) address = text_of(static_cast<MD_SPAN_A_DETAIL*>(detail)->href);
    if (type == MD_SPAN_IMG) address = text_of(static_cast<MD_SPAN_IMG_DETAIL*>(detail)->src);
    if (!address.empty()) add_text(text_, fmt::format(" ({})", address), Style::dim);
  }

  void text(MD_TEXTTYPE type, std::string_view text) {
    if (std::greater_equal()(text.data(), parsed_.data()) &&
        std::less()(text.data(), parsed_.data() + parsed_.size())) {
      text = source_.substr(static_cast<size_t>(text.data() - parsed_.data()), text.size());
    }
    if (code_) {
      *code_ += text;
    } else {
      // A model that ends a line means it, so a soft break, whose text is "\n", is kept too.
      add_text(text_, type == MD_TEXT_ENTITY ? decoded(text) : text, styles_.back());
    }
  }

 private:
  struct Margin {
    Line first;
    Line rest;
  };

  struct List {
    bool tight;
    std::optional<unsigned> number;  ///< Of its next item.
  };

  void push(Style style) { styles_.push_back(styles_.back() | style); }

  Line margin(Line Margin::* which) const {
    Line line;
    for (size_t i = 0; i < std::min(margins_.size(), kMaxIndents); ++i)
      line.add(margins_[i].*which);
    return line;
  }

  size_t room() const { return width_ - std::min(margin(&Margin::rest).width(), width_ / 2); }

  void emit(const Lines& lines, size_t most_width = kUnlimited) {
    if (std::exchange(gap_, false) && !out_.empty()) out_.emplace_back();
    hang(out_, lines, margin(&Margin::first), margin(&Margin::rest), std::min(width_, most_width));
    for (; marked_ < margins_.size(); ++marked_) margins_[marked_].first = margins_[marked_].rest;
  }

  void end_paragraph() {
    if (!text_.empty()) emit(std::exchange(text_, {}), kProseWidth);
  }

  void end_table() {
    std::vector<Line> headings;
    for (const Table::Cell& cell : rows_.front()) headings.push_back(cell.text);
    Table table(headings, {.width = room()}, [this](const Lines& lines) { emit(lines); });
    for (size_t i = 1; i < rows_.size(); ++i) table.add(std::move(rows_[i]));
    table.flush();
    rows_.clear();
  }

  std::string_view source_;
  std::string_view parsed_;
  size_t width_;
  Lines out_;
  Lines text_;  ///< Of the present paragraph or cell.
  std::optional<std::string> code_;
  std::vector<Style> styles_{Style::plain};
  std::vector<Margin> margins_;
  size_t marked_ = 0;  ///< How many of them have had their first line.
  std::vector<List> lists_;
  std::vector<std::vector<Table::Cell>> rows_;
  bool gap_ = false;  ///< A blank line is due.
};

template <typename Type, void (Renderer::*kHandler)(Type, void*)>
int forward(Type type, void* detail, void* renderer) {
  (static_cast<Renderer*>(renderer)->*kHandler)(type, detail);
  return 0;
}

int forward_text(MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* renderer) {
  static_cast<Renderer*>(renderer)->text(type, {text, size});
  return 0;
}

/// Markdown would take the stars of "2*3*4" and "count(*), count(*)" for emphasis, and drop them.
std::string with_stars_hidden(std::string_view source) {
  const auto is_operand = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '(' || byte == ')';
  };
  std::string hidden(source);
  for (size_t i = 1; i + 1 < source.size(); ++i) {
    if (source[i] == '*' && is_operand(source[i - 1]) && is_operand(source[i + 1])) hidden[i] = 'x';
  }
  return hidden;
}

/// The run of backticks or tildes with which `line` opens or closes a code block, if it does.
std::string_view fence_of(std::string_view line) {
  line = trim(line);
  if (!line.starts_with("```") && !line.starts_with("~~~")) return {};
  const std::string_view marks = line.substr(0, line.find_first_not_of(line[0]));
  return line.find('`', marks.size()) == std::string_view::npos ? marks : std::string_view();
}

}  // namespace

Lines render_markdown(std::string_view source, size_t width) {
  const MD_PARSER parser{.flags = MD_FLAG_TABLES | MD_FLAG_NOHTML,
                         .enter_block = forward<MD_BLOCKTYPE, &Renderer::enter>,
                         .leave_block = forward<MD_BLOCKTYPE, &Renderer::leave>,
                         .enter_span = forward<MD_SPANTYPE, &Renderer::enter>,
                         .leave_span = forward<MD_SPANTYPE, &Renderer::leave>,
                         .text = forward_text};
  const std::string parsed = with_stars_hidden(source);
  Renderer renderer(source, parsed, width);
  md_parse(parsed.data(), static_cast<MD_SIZE>(parsed.size()), &parser, &renderer);
  return renderer.take();
}

Lines render_code(std::string_view code, std::string_view language, size_t width) {
  const Line bar("│ ", Style::dim);
  if (code.ends_with('\n')) code.remove_suffix(1);
  const bool is_sql = ascii_lower(language).find("sql") != std::string::npos;
  Lines lines;
  hang(lines, is_sql ? highlight_sql(code, width - bar.width()) : lines_of(code), bar, bar, width);
  return lines;
}

Lines MarkdownStream::add(std::string_view piece, size_t width) {
  Lines done;
  for (const char byte : piece) {
    // A line that starts at the margin, after a blank one, starts a block of its own.
    if (after_blank_ && source_.size() == line_start_ && byte != ' ' && byte != '\t' &&
        byte != '\n') {
      std::ranges::move(render(source_, width), std::back_inserter(done));
      started_ = started_ || !done.empty();
      source_.clear();
      line_start_ = drafted_ = 0;
    }
    source_ += byte;
    if (byte != '\n') continue;
    const std::string_view line = trim(std::string_view(source_).substr(line_start_));
    if (fence_.empty()) {
      fence_ = fence_of(line);
    } else if (line.starts_with(fence_) && fence_of(line) == line) {
      fence_.clear();
    }
    after_blank_ = line.empty() && fence_.empty();
    line_start_ = source_.size();
  }
  // A long block is drawn again only when it has grown by a fixed share.
  constexpr size_t kShare = 200;
  if ((source_.size() - drafted_) * kShare >= source_.size()) {
    draft_ = render(source_, width);
    drafted_ = source_.size();
  }
  return done;
}

Lines MarkdownStream::finish(size_t width) {
  Lines rest = render(source_, width);
  *this = {};
  return rest;
}

Lines MarkdownStream::render(std::string_view source, size_t width) const {
  Lines lines = render_markdown(source, width);
  if (started_ && !lines.empty()) lines.emplace(lines.begin());
  return lines;
}

}  // namespace rowtalk::terminal
