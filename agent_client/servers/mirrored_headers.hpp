#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "mcp/tool.hpp"

namespace rowtalk::servers {

/// The HTTP headers in which a request of the stateless era repeats parts of its body.
class MirroredHeaders {
 public:
  /// Notes the arguments that the tool's schema marks with `x-mcp-header`. Throws an `invalid`
  /// Error if a mark breaks the specification's rules, and then the tool must not be used.
  /// Returns whether the marks differ from those that the tool had before.
  bool learn(const mcp::Tool& tool);

  /// Each is "Name: value". None for a message of the legacy era.
  std::vector<std::string> of(const Json& message) const;

 private:
  struct Mark {
    std::string header;
    std::vector<std::string> path;  ///< Of the argument, from the outermost object.

    bool operator==(const Mark&) const = default;
  };

  static void collect(const Json& schema, std::vector<std::string>* path, std::vector<Mark>& marks);

  std::map<std::string, std::vector<Mark>> marks_;
};

}  // namespace rowtalk::servers
