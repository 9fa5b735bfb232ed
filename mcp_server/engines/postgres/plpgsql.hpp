#pragma once

#include "uses.hpp"

namespace rowtalk::postgres {

/// As `add_uses`, for a body in PL/pgSQL.
///
/// libpg_query's parser for that language rejects sound code, as it does not know the schema. So
/// this works on the tokens of PostgreSQL's lexer and errs towards refusing: every name counts as a
/// relation, and every command but a query goes to the SQL parser.
void add_plpgsql_uses(Uses& uses, const std::string& body, int depth);

}  // namespace rowtalk::postgres
