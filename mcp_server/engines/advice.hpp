#pragma once

#include "engines/catalog.hpp"
#include "engines/tokens.hpp"

/// What the words of some SQL suggest, without a parser. For advice only, never for a guard.
namespace rowtalk {

/// The table that `tokens[i]` could name, with the schema that stands before it; null if none.
const Table* table_named_at(const std::vector<Token>& tokens, size_t i, Catalog& catalog);

/// Each table that some word of `sql` could name, once.
std::vector<const Table*> tables_in_sql(std::string_view sql, Catalog& catalog, Lexis lexis);

// What follows the database's own words for a broken constraint.
inline constexpr const char* kUniqueAdvice = " Another row already has that value.";
inline constexpr const char* kForeignKeyAdvice =
    " A row would refer to a row that does not exist: add the parent first, or deal with the "
    "children first.";

/// Sentences, with a leading space, that lead from a column that `sql` lacks to the real ones.
/// They name only what `catalog` shows. Throws `denied` if the column is hidden.
std::string column_advice(const std::string& missing, std::string_view sql, Catalog& catalog,
                          Lexis lexis);

}  // namespace rowtalk
