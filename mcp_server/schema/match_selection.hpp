#pragma once

#include <cstdint>
#include <vector>

#include "match.hpp"
#include "request_text.hpp"
#include "value_search.hpp"

namespace rowtalk {

inline constexpr size_t kUnreachable = SIZE_MAX;

/// Those of `values` that the request probably refers to, the best first. Ranking tables can use a
/// weak match, but a model copies every value that it is shown. `join_distances` has, for each
/// table, the number of joins to a table that the request names, or kUnreachable.
/// `number_matches` take precedence over the same digits in other columns.
std::vector<Match> select_matches(const RequestText& request, const std::vector<ValueMatch>& values,
                                  const std::vector<Match>& number_matches,
                                  const SchemaIndex& index,
                                  const std::vector<size_t>& join_distances);

}  // namespace rowtalk
