#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

namespace rowtalk::test {

/// For `CHECK(text == Mentions{"part"})`, which shows the whole text when it fails.
struct Mentions {
  std::string part;

  friend bool operator==(std::string_view text, const Mentions& wanted) {
    return text.find(wanted.part) != std::string_view::npos;
  }

  friend std::ostream& operator<<(std::ostream& out, const Mentions& wanted) {
    return out << "…" << wanted.part << "…";
  }
};

}  // namespace rowtalk::test
