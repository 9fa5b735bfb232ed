#pragma once

#include <string>

#include "engines/engine.hpp"

namespace rowtalk {

/// For a statement that matched no rows: the stored values near each text that it compares with a
/// column and that the column does not hold. "" if there are none. It reads the data as it is now,
/// as the role, for a tenth of a second or so. It replaces the engine's deadline and never throws.
std::string hint_for(Engine& engine, const Statement& statement, const Cancellation& cancellation);

}  // namespace rowtalk
