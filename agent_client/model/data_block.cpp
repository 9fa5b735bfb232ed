#include "model/data_block.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

namespace rowtalk::model {
namespace {

/// Whether a `<` before `rest` looks like markup, and not like the comparison in a CHECK.
bool begins_markup(std::string_view rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  const auto end = std::ranges::find_if(
      rest, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_'; });
  if (end != rest.begin()) return end != rest.end() && *end == '>';
  return rest.starts_with('/') || rest.starts_with('|') || rest.starts_with("｜");
}

}  // namespace

std::string data_block(std::string_view tag, std::string_view text) {
  std::string safe;
  for (size_t at = 0; at < text.size(); ++at) {
    safe += text[at] == '<' && begins_markup(text.substr(at + 1)) ? "\\u003c" : text.substr(at, 1);
  }
  return fmt::format("<{0}>\n{1}\n</{0}>", tag, safe);
}

}  // namespace rowtalk::model
