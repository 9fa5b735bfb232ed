#include "pastes.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk::terminal {

std::string Pastes::fold(std::string_view text, Size screen) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    // A terminal sends Enter for each line end, which libedit's modes swap with Ctrl-J.
    const bool pair =
        i + 1 < text.size() && (text.substr(i, 2) == "\r\n" || text.substr(i, 2) == "\n\r");
    plain += text[i] == '\r' ? '\n' : text[i];
    if (pair) ++i;
  }
  const int64_t lines = 1 + std::ranges::count(trim(plain), '\n');
  if (static_cast<size_t>(lines) + plain.size() / screen.columns <= screen.rows * 2 / 3)
    return plain;
  constexpr size_t kSampleBytes = 30;
  const std::string_view start = trim(plain);
  std::string label =
      fmt::format("[#{}: {}, {}…]", pastes_.size() + 1, count_of(lines, "line"),
                  printable(utf8_prefix(start.substr(0, start.find('\n')), kSampleBytes)));
  pastes_.push_back({label, std::move(plain)});
  return label;
}

std::string Pastes::unfold(std::string_view line) const {
  std::string text;
  for (size_t at = 0; (at = line.find("[#")) != std::string_view::npos;) {
    text += line.substr(0, at);
    line.remove_prefix(at);
    size_t number = 0;
    std::from_chars(line.data() + 2, line.data() + line.size(), number);
    const bool known =
        number >= 1 && number <= pastes_.size() && line.starts_with(pastes_[number - 1].label);
    text += known ? pastes_[number - 1].text : "[#";
    line.remove_prefix(known ? pastes_[number - 1].label.size() : 2);
  }
  return text.append(line);
}

}  // namespace rowtalk::terminal
