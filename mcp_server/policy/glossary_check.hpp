#pragma once

#include "engines/engine.hpp"
#include "policy/config.hpp"

namespace rowtalk {

/// The glossary of the database called `name`, with its notes' names spelt as the schema has them.
/// Throws `invalid`, with the line and the fix, for a note on nothing or an example that does not
/// compile. Call it before Engine::set_grants.
GlossaryConfig checked_glossary(const Config& config, const std::string& name, Engine& engine);

}  // namespace rowtalk
