#pragma once

#include "target.hpp"

namespace rowtalk::fuzz {

/// `input` with one JSON value changed, or else with one token from the seeds of `target`. A change
/// of bytes seldom gets past the syntax to the code behind it.
std::string with_part_changed(Text input, const Target& target, unsigned seed);

}  // namespace rowtalk::fuzz
