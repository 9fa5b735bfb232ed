#pragma once

#include <string>
#include <vector>

#include "schema.hpp"

/// What a newcomer to a database could type first.
namespace rowtalk::commands {

/// For a model: one of each kind that the schema allows, each about another table.
std::vector<std::string> questions_about(const Schema& schema);

/// For a chat with no model.
std::vector<std::string> commands_for(const Schema& schema);

}  // namespace rowtalk::commands
