#pragma once

#include "session.hpp"

/// These throw ServerError, for the caller to `explain`.
namespace rowtalk::postgres {

/// As Engine::read.
void read(Session& session, const Statement& statement, RowSink& rows);

/// As Engine::check. What follows a change to the schema is only parsed and guarded, since the
/// server could compile it only after making that change.
SqlKind check(Session& session, const std::string& sql);

}  // namespace rowtalk::postgres
