#pragma once

#include <vector>

#include "index.hpp"
#include "match.hpp"
#include "request_text.hpp"

namespace rowtalk {

/// Candidates for each integer that follows the name of one of `tables` ("order 5", for its key) or
/// of one of their columns ("Game 30"). `count_matches` checks whether they are stored.
std::vector<Match> find_number_matches(const RequestText& request,
                                       const std::vector<size_t>& tables, Engine& engine,
                                       const SchemaIndex& index);

}  // namespace rowtalk
