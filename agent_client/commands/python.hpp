#pragma once

#include <optional>

#include "agent/agent.hpp"
#include "session.hpp"

namespace rowtalk::commands {

/// What --code or --python asks for. Nothing if neither is given.
std::optional<agent::PythonUse> python_for(Session& session);

}  // namespace rowtalk::commands
