#pragma once

#include <set>
#include <string>

#include "schema.hpp"

namespace rowtalk::sqlite {

/// Compares two schemas, and fills in the objects and notes of both sides of `outline`.
///
/// Returns the tables, in lower case, whose rows have to be kept whole because no hook saw them
/// come or go: those on one side only, and the `reshaped` ones, which were dropped or altered.
std::set<std::string> diff_schemas(Schema& before, Schema& after,
                                   const std::set<std::string>& reshaped, Outline& outline);

/// A layout by which the table `name` can be read from both schemas and its rows matched: the
/// columns that it has in both, keyed by a primary key that it has kept, or else by rowid. Nothing
/// if there is no such table or key.
std::optional<Layout> common_layout(Schema& before, Schema& after, const std::string& name);

}  // namespace rowtalk::sqlite
