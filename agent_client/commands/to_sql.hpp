#pragma once

#include "session.hpp"

namespace rowtalk::commands {

/// Prints checked SQL for a question, and runs nothing. Only SQL that passed reaches stdout.
Status to_sql(Session& session);

}  // namespace rowtalk::commands
