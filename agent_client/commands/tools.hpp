#pragma once

#include "session.hpp"

/// The commands that reach the server's tools without a model.
namespace rowtalk::commands {

Status list_tools(Session& session);
Status call_tool(Session& session);

}  // namespace rowtalk::commands
