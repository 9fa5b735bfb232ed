#pragma once

#include <string>
#include <unordered_map>

#include "script.hpp"

namespace rowtalk::postgres {

/// Parses reads, and remembers the short ones: to parse one costs as much as all else that Rowtalk
/// does for it.
class KnownReads {
 public:
  /// The one statement in `sql`. Throws as `parse_script` does, and `invalid` if there are several.
  Command parse(std::string_view sql);

 private:
  std::unordered_map<std::string, Command> by_shape_;
};

}  // namespace rowtalk::postgres
