#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace rowtalk::fuzz {

using Text = std::string_view;

/// A parser, and what must hold of it for every input.
struct Target {
  Text name;
  void (*check)(Text input);  ///< Throws if anything does not hold.
  std::vector<Text> seeds;    ///< Where the fuzzer starts. The ordinary tests replay them.
};

using Targets = std::vector<Target>;

Targets agent_targets();
Targets client_targets();
Targets engine_targets();
Targets model_targets();
Targets protocol_targets();
Targets server_targets();
Targets all_targets();

/// Throws what no handler of an Error takes, unless `property` holds.
void require(bool holds, Text property);
void require_same(Text one, Text other, Text property);

/// What `parse` returns, or nothing if it refuses with an Error. Any other exception is a fault.
auto unless_refused(const auto& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// `text` in a few dozen pieces at most, none empty, cut at places that depend on `text` alone.
std::vector<Text> pieces_of(Text text);

/// As many parts as there are `separator`s, and one more.
std::vector<Text> split(Text text, char separator);

/// Whether `text` is UTF-8 with no control character but line ends.
bool is_safe_to_show(Text text);

/// `text` without ASCII white space.
std::string without_space(Text text);

}  // namespace rowtalk::fuzz
