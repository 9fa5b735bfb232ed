#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "changes/write_path.hpp"
#include "engines/engine.hpp"
#include "schema/describe.hpp"

namespace rowtalk {

class Database;

/// The cap on one result.
struct ResultLimits {
  size_t rows;
  size_t bytes;
};

/// What a tool works with: one connection to a database, which is its alone until it returns.
struct ToolContext {
  Database& database;
  Engine& engine;
  const Grants& grants;
  WritePath& write_path;
  Journal& journal;
  Describer& describer;
  ResultLimits limits;
  Seconds timeout;
};

}  // namespace rowtalk
