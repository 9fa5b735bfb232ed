#pragma once

#include "session.hpp"

namespace rowtalk::commands {

/// Checks the settings, the servers, each database and the model, and prints a line for each, with
/// the fix for any fault. It goes on past a fault, changes no data, downloads no model, and sends
/// the model nothing from a database.
Status doctor(Session& session);

}  // namespace rowtalk::commands
