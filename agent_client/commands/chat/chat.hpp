#pragma once

#include "../session.hpp"

namespace rowtalk::commands {

/// Takes requests, commands and SQL until the input ends. For piped input the status is the worst
/// of any line.
Status chat(Session& session);

}  // namespace rowtalk::commands
