#pragma once

#include <string_view>
#include <vector>

#include "glossary.hpp"
#include "index.hpp"
#include "match.hpp"
#include "ranking.hpp"

namespace rowtalk {

/// What bears on a search.
struct Findings {
  Ranking ranking;
  std::vector<Match> matches;  ///< The strongest are first. `count_matches` has yet to verify them.
};

/// Searches names, notes, terms and stored values, and profiles tables as it needs to.
Findings search_schema(std::string_view text, Engine& engine, SchemaIndex& index,
                       const Ranker& ranker, const Glossary& glossary);

}  // namespace rowtalk
