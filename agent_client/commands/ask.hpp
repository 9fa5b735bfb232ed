#pragma once

#include "session.hpp"

namespace rowtalk::commands {

/// `rowtalk ask`
Status ask(Session& session);

}  // namespace rowtalk::commands
