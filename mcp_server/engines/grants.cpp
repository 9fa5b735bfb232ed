#include "engines/grants.hpp"

#include <algorithm>

#include "engines/catalog.hpp"

namespace rowtalk {

bool TableSet::contains(std::string_view table) const {
  return all || (cased ? std::ranges::find(names, table) != names.end() : has_name(names, table));
}

}  // namespace rowtalk
