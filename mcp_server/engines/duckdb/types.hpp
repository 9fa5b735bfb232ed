#pragma once

#include <string>
#include <vector>

#include "duckdb/api.hpp"

namespace rowtalk::duckdb {

__extension__ using Unsigned128 = unsigned __int128;

/// A type of DuckDB's, taken apart once so that each value need not ask.
struct Type {
  /// Takes over `owned`, which is null for a type that is not known.
  explicit Type(c::Type* owned);

  bool is_exact_number() const;

  /// Whether the C API can give its values. It cannot for VARIANT and GEOMETRY.
  bool is_readable() const;

  Owned<c::Type> handle;
  c::TypeId id = c::TypeId::invalid;
  c::TypeId stored_as = c::TypeId::invalid;  ///< The integer behind a decimal or an enum.
  size_t scale = 0;                          ///< Of a decimal.
  size_t length = 0;                         ///< Of an array.

  /// A list or an array has one. A map is a list of structs, each a key and a value. A union is a
  /// struct of its tag and then its members.
  std::vector<Type> children;
  std::vector<std::string> names;  ///< Of a struct's children.
};

}  // namespace rowtalk::duckdb
