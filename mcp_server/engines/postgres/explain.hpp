#pragma once

#include "session.hpp"

namespace rowtalk::postgres {

/// `error`, which `sql` met, with its fix where one is known. For a role that may not read
/// everything it has no words that could show what is hidden. Call it with no transaction open.
Error explain(const ServerError& error, std::string_view sql, Session& session);

}  // namespace rowtalk::postgres
