#pragma once

#include "sandbox/python.hpp"
#include "settings/variables.hpp"

namespace rowtalk::settings {

/// The `python3` that the person's shell would run. Throws an `invalid` Error if there is none.
sandbox::Python find_python(const Variables& variables, const Cancellation& cancellation);

}  // namespace rowtalk::settings
