#include "settings/dotenv.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk::settings {
namespace {

/// The last is the no-break space of text that was copied from a web page.
constexpr std::array<std::string_view, 3> kBlanks = {" ", "\t", "\u00a0"};
constexpr std::string_view kNameLetters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";

/// Takes from the front of `rest` for as long as its bytes are among `letters`.
std::string_view take_while(std::string_view& rest, std::string_view letters) {
  const std::string_view taken = rest.substr(0, rest.find_first_not_of(letters));
  rest.remove_prefix(taken.size());
  return taken;
}

void skip_blanks(std::string_view& rest) {
  for (size_t before = 0; std::exchange(before, rest.size()) != rest.size();) {
    for (const std::string_view blank : kBlanks) {
      if (rest.starts_with(blank)) rest.remove_prefix(blank.size());
    }
  }
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string_view take_name(std::string_view& rest) {
  skip_blanks(rest);
  const std::string_view name = take_while(rest, kNameLetters);
  skip_blanks(rest);
  return name;
}

/// A `#` starts a comment only after a blank, as in the shell.
std::string plain_value(std::string_view line) {
  for (const std::string_view blank : kBlanks)
    line = line.substr(0, line.find(std::string(blank) + '#'));
  skip_blanks(line);
  for (line = trim(line); line.ends_with(kBlanks.back()); line = trim(line))
    line.remove_suffix(kBlanks.back().size());
  return std::string(line);
}

/// Takes a quoted value, which may span lines. Takes nothing unless its closing quote ends a line.
std::optional<std::string> take_quoted(std::string_view& rest) {
  const char quote = rest.front();
  std::string value;
  for (size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == quote) {
      const std::string_view after = trim(first_line(rest.substr(at + 1)));
      if (!after.empty() && !after.starts_with('#')) break;
      rest.remove_prefix(at + 1);
      return value;
    }
    const std::string_view pair = rest.substr(at, 2);
    if (quote == '"' && (pair == R"(\")" || pair == R"(\\)")) ++at;
    value += rest[at];
  }
  return std::nullopt;
}

/// Takes what follows a name. Nothing if it is malformed.
std::optional<std::string> take_value(std::string_view& rest) {
  if (!rest.starts_with('=')) return std::nullopt;
  const std::string_view line = first_line(rest).substr(1);
  rest.remove_prefix(1);
  skip_blanks(rest);
  return rest.starts_with('"') || rest.starts_with('\'') ? take_quoted(rest) : plain_value(line);
}

std::string with_unix_line_ends(std::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) != "\r\n") result += text[at] == '\r' ? '\n' : text[at];
  }
  return result;
}

}  // namespace

Assignments parse_dotenv(std::string_view text) {
  const std::string lines = with_unix_line_ends(text);
  Assignments assignments;
  std::string_view rest = lines;
  for (ptrdiff_t number = 1; !rest.empty();) {
    const char* start = rest.data();
    std::string name(take_name(rest));
    if (name == "export") name = take_name(rest);
    if (auto value = take_value(rest)) {
      assignments[name] = {.value = std::move(*value)};
    } else if (!name.empty()) {
      assignments[name] = {
          .problem = fmt::format("Line {0} of .env cannot be read. Write it as {1}=value or "
                                 "{1}=\"value\".",
                                 number, name)};
    }
    rest.remove_prefix(std::min(first_line(rest).size() + 1, rest.size()));
    number += std::count(start, rest.data(), '\n');
  }
  return assignments;
}

}  // namespace rowtalk::settings
