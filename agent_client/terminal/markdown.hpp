#pragma once

#include <string>
#include <string_view>

#include "terminal/styled.hpp"

namespace rowtalk::terminal {

/// Markdown, with GitHub's tables, as lines of at most `width` columns. HTML is shown as text, and
/// a link with its address, so that nothing in it is hidden.
Lines render_markdown(std::string_view source, size_t width);

/// A block of code, with a bar down its left side.
Lines render_code(std::string_view code, std::string_view language, size_t width);

/// Renders Markdown that arrives in pieces, in time linear in its length.
class MarkdownStream {
 public:
  /// Adds a piece, and returns the lines that nothing to come can change.
  Lines add(std::string_view piece, size_t width);

  /// How the rest looks so far.
  const Lines& draft() const { return draft_; }

  /// Returns the rest, and is then ready for another text.
  Lines finish(size_t width);

 private:
  Lines render(std::string_view source, size_t width) const;

  std::string source_;     ///< From the start of the block that is not finished.
  size_t line_start_ = 0;  ///< Of its last line.
  size_t drafted_ = 0;     ///< Its size when `draft_` was made.
  std::string fence_;      ///< The marks that opened the code block that it ends in, if any.
  bool after_blank_ = false;
  bool started_ = false;  ///< Lines have been returned.
  Lines draft_;
};

}  // namespace rowtalk::terminal
