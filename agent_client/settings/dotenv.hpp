#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace rowtalk::settings {

struct Assignment {
  std::string value;
  /// If set, the line is malformed and this says how. It quotes nothing: the line may hold a key.
  std::string problem;
};

using Assignments = std::map<std::string, Assignment, std::less<>>;

/// Reads the text of a `.env` file: `NAME=value` lines, with `export`, quotes, spaces and `#`
/// comments allowed. The last assignment to a name counts.
///
/// Other programs share the file, so a malformed line is a problem only for whoever asks for its
/// name. `$NAME` is not expanded: that would let the file send a key from the environment to an
/// address of its own choosing.
Assignments parse_dotenv(std::string_view text);

}  // namespace rowtalk::settings
