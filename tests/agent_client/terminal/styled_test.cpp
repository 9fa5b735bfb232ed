#include "terminal/styled.hpp"

#include <array>
#include <random>

#include "shown.hpp"
#include "support/checks.hpp"
#include "terminal/width.hpp"

namespace rowtalk::test {
namespace {

using namespace terminal;

TEST_CASE("a glyph is as wide as a terminal draws it, and is never split") {
  for (const auto& [text, width] :
       std::vector<std::pair<std::string, size_t>>{{"a", 1},
                                                   {"e\u0301", 1},
                                                   {"日", 2},
                                                   {"\u1112\u1161\u11ab", 2},
                                                   {"🙂", 2},
                                                   {"👍🏽", 2},
                                                   {"👨\u200d👩\u200d👧", 2},
                                                   {"🇳🇴", 2},
                                                   {"❤\ufe0f", 2},
                                                   {"1\ufe0f\u20e3", 2},
                                                   {"कि", 2}}) {
    CAPTURE(text);
    CHECK(width_of(text) == width);
    CHECK(width_of(text + text) == 2 * width);
    CHECK(fitting_prefix(text + text, 2 * width - 1) == text);
  }
}

TEST_CASE("a line holds no control character, and keeps its styles when it is cut") {
  const Line line = Line("a\x1b[2J\r\xff ", Style::bold | Style::red).add("tail");
  CHECK(line.text() == "a\\x1b[2J\\x0d\\xff tail");
  CHECK(shown({line.cut_to(3)}, true) == "\n\x1b[1;31ma\\\x1b[0m\x1b[2m…\x1b[0m\n");
  CHECK(shown(lines_of("a\tb\r\nc")) == "\na    b\nc\n");
}

TEST_CASE("text wraps at spaces and between wide characters, and in a word only if it must") {
  CHECK(shown(wrap(Line("one two three"), 7)) == "\none two\nthree\n");
  CHECK(shown(wrap(Line("  abcdefghij k"), 6)) == "\n  abcd\nefghij\nk\n");
  CHECK(shown(wrap(Line("a 日本語です"), 7)) == "\na 日本\n語です\n");
}

TEST_CASE("wrapping fits the width and loses nothing but spaces") {
  constexpr std::array kParts = {" ", "  ", "a", "word", "日本", "👨\u200d👩\u200d👧", "e\u0301"};
  std::mt19937 random(7);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (size_t count = random() % 30; count > 0; --count)
      text += kParts.at(random() % kParts.size());
    const size_t width = 2 + random() % 12;
    std::string kept;
    for (const Line& line : wrap(Line(text), width)) {
      REQUIRE(line.width() <= width);
      kept += line.text();
    }
    std::erase(text, ' ');
    std::erase(kept, ' ');
    REQUIRE(kept == text);
  }
}

}  // namespace
}  // namespace rowtalk::test
