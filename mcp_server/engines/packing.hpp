#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engines/value.hpp"

/// Values packed end to end, in the encoding that docs/journal.md describes. Two packed rows are
/// equal as bytes exactly when they hold the same values of the same types.
namespace rowtalk {

void pack(std::string& out, const Cell& cell);

/// Removes the first value from `packed`, whose bytes it borrows. Throws if they are damaged.
Cell unpack_first(std::string_view& packed);

std::vector<Cell> unpack(std::string_view packed);

/// The 64-bit FNV-1a. Unlike std::hash it is the same in every build, and so may be stored.
uint64_t lasting_hash(std::string_view bytes);

}  // namespace rowtalk
