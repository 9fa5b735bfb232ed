#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "engines/delta.hpp"

namespace rowtalk {

/// What a change did, as results and the journal report it.
struct Effect {
  struct Rows {
    std::string table;
    Counts counts;
  };

  std::vector<Rows> changed;
  std::vector<std::string> schema;  ///< Such as "dropped table x (1200 rows)".
};

/// Adds the members `changed` and, unless it is empty, `schema`.
void add_effect(Json& object, const Effect& effect);

Effect effect_in(const Json& object);

}  // namespace rowtalk
