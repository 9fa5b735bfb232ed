#pragma once

#include <span>
#include <string>
#include <vector>

#include "mcp/tool.hpp"

namespace rowtalk::sandbox {

/// A tool as Python code sees it. Every name in it is an identifier, whatever the tool's were.
struct Function {
  enum class Kind {
    reads,    ///< Rowtalk's, and changes nothing.
    changes,  ///< Rowtalk's, and can be part of `one_change()`.
    undoes,
    foreign,  ///< Another server's, so its values are plain JSON.
  };

  struct Parameter {
    std::string name;
    std::string key;   ///< In the tool's arguments.
    std::string type;  ///< As an annotation. Empty if the schema gives none that is simple.
    std::string description;
    bool required = false;
  };

  std::string name;
  std::string tool;
  std::string description;
  Kind kind;
  std::vector<Parameter> parameters;  ///< The required ones first.
  bool takes_more = false;            ///< Its schema invites arguments that it does not list.

  /// Such as `query(sql: str, params: list = None)`.
  std::string signature() const;
};

/// A function for each tool, in order. The first `own` of them are Rowtalk's.
std::vector<Function> functions_for(std::span<const mcp::Tool> tools, size_t own);

}  // namespace rowtalk::sandbox
