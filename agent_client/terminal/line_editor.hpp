#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.hpp"

namespace rowtalk::terminal {

/// What Tab can make of the text before the cursor.
struct Completions {
  size_t start = 0;  ///< The offset from which a choice replaces it.
  std::vector<std::string> choices;
};

/// Reads what a person types, with libedit's keys and history, from stdin and on stderr. Both must
/// be terminals. Only one may exist at a time.
class LineEditor {
 public:
  struct Options {
    /// Neither may throw.
    std::function<Completions(std::string_view before_cursor)> complete;
    /// Whether Enter after this text starts another line of it.
    std::function<bool(std::string_view text)> is_unfinished;
    /// Shown the first time that it does, since further lines have no prompt.
    std::string why_unfinished;
  };

  /// What the terminal can do.
  struct Abilities {
    bool colour;
    bool movement;
  };

  LineEditor(Options options, Abilities abilities, size_t max_bytes);
  ~LineEditor();

  /// The next text, which may have several lines; nothing for Ctrl-D. Throws an Error on
  /// cancellation, and an `invalid` one for a paste of over `max_bytes`.
  std::optional<std::string> read(std::string_view prompt, const Cancellation& cancellation);

  /// Makes `entry` the one that the up arrow brings back first.
  void remember(std::string_view entry);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace rowtalk::terminal
