#pragma once

#include <memory>
#include <string>

#include "engines/engine.hpp"

namespace rowtalk {

/// What is known of a kind of database before any is opened.
struct Driver {
  const char* name;  ///< Such as "SQLite".
  bool writes;
  /// Whether it can hold raw SQL to a role's grants. If not, a role that may not read everything
  /// gets the record tools only.
  bool confines_sql;
  size_t max_connections;  ///< For one role.
  /// May look inside a file. It is asked before any engine is opened, since to close a file drops
  /// every lock that the process has on it.
  bool (*recognises)(const std::string& address);
  std::unique_ptr<Engine> (*open)(const std::string& address);
};

}  // namespace rowtalk
