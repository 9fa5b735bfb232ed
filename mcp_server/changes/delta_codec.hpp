#pragma once

#include <string>
#include <string_view>

#include "engines/delta.hpp"

/// A Delta as the journal stores it. This is a released format: see docs/journal.md.
namespace rowtalk {

void encode(std::string& out, const Outline& outline);
void encode(std::string& out, const RowDelta& row);

// Each removes what it reads from `packed`.
Outline decode_outline(std::string_view& packed);
RowDelta decode_row(std::string_view& packed);

}  // namespace rowtalk
