#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engines/delta.hpp"
#include "engines/engine.hpp"
#include "engines/grants.hpp"
#include "policy/config.hpp"

namespace rowtalk {

/// Throws `invalid`, with the line and the fix, for a role in `config` that has the name of a
/// built-in one, or speaks of a database that is not among `databases`.
void check_roles(const Config& config, const std::vector<std::string>& databases);

/// What `role`, built in or from `config`, may do in the database called `database`, with names as
/// they were written. Nothing if it has no part in that one. Throws `invalid` if there is no such
/// role.
std::optional<Grants> declared_grants(const std::string& role, const Config& config,
                                      const std::string& database);

/// `declared`, with names as the schema spells them.
///
/// Every role in `config` is checked against the schema, not only this one, so that a mistake shows
/// at once. Throws `invalid` with its line and the fix. Call it before Engine::set_grants.
Grants resolved_grants(Grants declared, const Config& config, const std::string& database,
                       Engine& engine);

/// Whether the role may insert, update or delete anywhere.
bool may_change_rows(const Grants& grants);

/// The first action in `counts` that the role may not take on `table`, as "delete from orders";
/// "" if it may take them all.
std::string missing_grant(const Grants& grants, const std::string& table, const Counts& counts);

}  // namespace rowtalk
