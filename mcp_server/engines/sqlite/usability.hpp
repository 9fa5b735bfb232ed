#pragma once

#include <set>
#include <string>

#include "schema.hpp"

/// SQLite lets a schema change break what depends on it, and says so only when that is next used.
/// These find out at once, by compiling the statements that would use it. They run none.
namespace rowtalk::sqlite {

/// Adds each table or view that cannot be used, of those whose definition, or a trigger on which,
/// mentions one of `names`. Foreign keys and triggers must be on.
void add_unusable(Schema& schema, const std::set<std::string>& names, Dangling& found);

/// Why an undo could not make the table or index `object` again, as when it needs a collation or
/// function that only its application has; "" if it could.
std::string why_not_definable(Schema& schema, const SchemaObject& object);

/// Throws `invalid` if a view or trigger has a "name" that SQLite would silently take for text.
void refuse_quoted_typos(Schema& schema, const SchemaObject& object);

/// The same for the CHECK or the expression of an added column. What `old_sql` had already is let
/// be.
void refuse_quoted_typos(const Table& table, std::string_view sql, std::string_view old_sql);

}  // namespace rowtalk::sqlite
