#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"

/// The parts of MCP that both sides of a connection speak of.
namespace rowtalk::mcp {

struct Implementation {
  std::string name;
  std::string version;
};

struct Tool {
  std::string name;
  std::string title;
  std::string description;
  std::string input_schema;  ///< JSON Schema, as JSON text.

  // The specification's defaults, which assume the worst.
  bool read_only = false;
  bool destructive = true;
  bool idempotent = false;
  bool open_world = true;
};

/// One text block. `structuredContent` is left out: hosts show the model only one of the two.
struct ToolResult {
  std::string text;
  std::optional<ErrorKind> error;  ///< Set exactly when `isError` is.
};

}  // namespace rowtalk::mcp
