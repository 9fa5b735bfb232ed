#pragma once

#include <span>
#include <string>

#include "engines/engine.hpp"

namespace rowtalk {

/// How much of a column is searched for numbers, and for how long.
enum class ProbeDepth {
  first_rows,   ///< Cheap enough for every read.
  brief_scan,   ///< For a read that found nothing.
  longer_scan,  ///< For a write.
};

/// If one of `statements` compares date text with a column that stores numbers, a message that says
/// so and gives the number to use; otherwise "". SQLite sorts every number before every text, so
/// such a condition silently matches all rows or none. Replaces the engine's deadline, and never
/// throws.
std::string check_date_comparisons(Engine& engine, std::span<const Statement> statements,
                                   ProbeDepth depth, const Cancellation& cancellation);

}  // namespace rowtalk
