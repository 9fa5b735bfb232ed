#pragma once

#include "session.hpp"

/// The commands for the history of changes.
namespace rowtalk::commands {

Status list_changes(Session& session);
Status undo(Session& session);

/// As the two above, with the choices given here and not on the command line. `databases` are as in
/// Toolbox::databases, and `change` is 0 for the newest.
Status list_changes(Session& session, const std::vector<std::string>& databases, int64_t limit);
Status undo(Session& session, const std::vector<std::string>& databases, int64_t change);

}  // namespace rowtalk::commands
