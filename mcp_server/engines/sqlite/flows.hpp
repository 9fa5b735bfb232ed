#pragma once

#include <set>
#include <string>
#include <vector>

#include "schema.hpp"

namespace rowtalk::sqlite {

using Names = std::set<std::string>;  ///< In lower case.

/// What a piece of SQL could read. It comes from the text and errs towards more, since SQLite's
/// authorizer is not told of USING, of NATURAL JOIN or of what a virtual table reads.
struct Reads {
  Names tables;  ///< Whatever stands where a table could.
  Names names;   ///< Each could be a column of any of `tables`.
  Names whole;   ///< Tables of which every column is read.
  std::set<std::pair<std::string, std::string>> columns;  ///< With their table known, as `new.x`.

  Reads& operator+=(const Reads& other);
};

/// One way in which a definition moves values into a table or view.
struct Flow {
  Reads from;
  std::string table;  ///< In lower case.
  Names columns;
  bool picks_rows = false;  ///< Whether `from` may also decide which rows there are.
};

/// The flows that `object` sets up: a table by its generated columns and foreign keys, a view or
/// virtual table by what it shows, a trigger by what it inserts and updates.
std::vector<Flow> flows_of(const SchemaObject& object, Schema& schema);

/// Every other table that those flows could read, and more. It asks nothing of the database.
Names sources_of(const SchemaObject& object);

/// The SELECT that defines a view.
std::string_view select_of(const SchemaObject& view);

}  // namespace rowtalk::sqlite
