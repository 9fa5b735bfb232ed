#pragma once

#include <vector>

#include "index.hpp"
#include "match.hpp"

namespace rowtalk {

/// Sets each `row_summary` by querying the table as the role, within a timeout of its own. Removes
/// the matches that fail their `requirement`, and those beyond the most that are shown. Leaves the
/// engine under `call_deadline`.
void count_matches(std::vector<Match>& matches, Engine& engine, const SchemaIndex& index,
                   const Deadline& call_deadline);

}  // namespace rowtalk
