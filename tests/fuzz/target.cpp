#include "target.hpp"

#include <algorithm>
#include <cctype>
#include <random>
#include <stdexcept>

#include "base/text.hpp"

namespace rowtalk::fuzz {

Targets all_targets() {
  Targets all;
  for (const Targets& some : {protocol_targets(), engine_targets(), server_targets(),
                              model_targets(), client_targets(), agent_targets()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

void require(bool holds, Text property) {
  if (!holds) throw std::logic_error(fmt::format("It does not hold that {}.", property));
}

void require_same(Text one, Text other, Text property) {
  if (one == other) return;
  require(false, fmt::format("{}:\n{}\n{}\n", property, printable(one), printable(other)));
}

std::vector<Text> pieces_of(Text text) {
  std::minstd_rand random(std::hash<Text>()(text));
  const size_t longest = std::max<size_t>(3, text.size() / 16);
  std::vector<Text> pieces;
  for (; !text.empty(); text.remove_prefix(pieces.back().size())) {
    pieces.push_back(text.substr(0, 1 + (random() % longest)));
  }
  return pieces;
}

std::vector<Text> split(Text text, char separator) {
  std::vector<Text> parts;
  for (size_t end = 0; (end = text.find(separator)) != Text::npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

bool is_safe_to_show(Text text) {
  unsigned char last = 0;
  for (const unsigned char byte : text) {
    const bool is_c1 = last == 0xc2 && byte < 0xa0;
    if ((byte < ' ' && byte != '\n') || byte == 0x7f || is_c1) return false;
    last = byte;
  }
  return is_utf8(text);
}

std::string without_space(Text text) {
  std::string rest(text);
  std::erase_if(rest, [](unsigned char byte) { return std::isspace(byte) != 0; });
  return rest;
}

}  // namespace rowtalk::fuzz
