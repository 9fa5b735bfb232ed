#pragma once

#include <string>

#include "engines/driver.hpp"

namespace rowtalk {

/// The driver for a path or a URL. Throws `invalid` if there is none.
const Driver& driver_for(const std::string& address);

}  // namespace rowtalk
