#pragma once

#include <string>

#include "../session.hpp"

namespace rowtalk::commands {

/// Shows the first screen of a chat, which says where the data will go before any of it does, and
/// what could be asked of `database`. `model` describes the model, and is empty if there is none.
void greet(Session& session, const std::string& database, const std::string& model);

}  // namespace rowtalk::commands
