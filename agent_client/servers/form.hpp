#pragma once

#include <string>

#include "base/json_fwd.hpp"
#include "servers/person.hpp"

namespace rowtalk::servers {

/// Has the person fill in a form of `server`'s, field by field. Takes the params of
/// `elicitation/create`, and returns its result. Nothing is ever answered for them.
Json fill_in(const std::string& server, const Json& params, Person& person);

}  // namespace rowtalk::servers
