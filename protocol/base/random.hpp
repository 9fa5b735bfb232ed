#pragma once

#include <cstddef>
#include <string>

namespace rowtalk {

/// Letters and digits from the system's entropy source: about 5.9 unguessable bits each.
std::string random_token(size_t length);

}  // namespace rowtalk
