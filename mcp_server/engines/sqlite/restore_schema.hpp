#pragma once

#include <set>
#include <string>

#include "schema.hpp"

namespace rowtalk::sqlite {

/// Notes in `side`, whose state `schema` has, a digest of what its full-text tables index. Many
/// such indexes never matched their table in full; they may still come back while it is unchanged.
void note_indexed_rows(Schema& schema, Side& side);

/// Takes the definitions of a database from the "before" of an Outline to its "after", to the
/// letter and in their old order. The caller moves the rows between the steps.
class SchemaRestorer {
 public:
  /// Throws `conflict` unless `current` has what "before" has, with nothing built on it since.
  SchemaRestorer(Schema& current, const Outline& outline);

  /// Drops what is to go or be reshaped, and creates the tables that are to come, empty.
  void replace_tables();

  /// Creates the rest, once the rows are in.
  void finish();

 private:
  bool is_redefined_in_place(const SchemaObject& object) const;
  void edit_definitions(const Schema& schema);
  void restore_order(const Schema& schema);

  Connection& connection_;
  const Outline& outline_;
  std::set<std::string> in_place_;  ///< Tables whose text changes, and whose rows stay put.
};

}  // namespace rowtalk::sqlite
