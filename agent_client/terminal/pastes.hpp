#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tty.hpp"

namespace rowtalk::terminal {

/// Keeps texts that are too tall to edit, since libedit cannot draw more than a screenful. A label
/// such as "[#1: 120 lines, INSERT INTO…]" stands for each at the prompt.
class Pastes {
 public:
  /// `text` with plain line ends, or a label for it.
  std::string fold(std::string_view text, Size screen);

  /// `line` with each label replaced by its text.
  std::string unfold(std::string_view line) const;

 private:
  struct Paste {
    std::string label;
    std::string text;
  };

  std::vector<Paste> pastes_;
};

}  // namespace rowtalk::terminal
