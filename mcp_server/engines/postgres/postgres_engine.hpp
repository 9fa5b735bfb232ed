#pragma once

#include <memory>
#include <string>

#include "engines/engine.hpp"

namespace rowtalk::postgres {

/// Whether `address` is a `postgresql://` or `postgres://` URL.
bool recognises(const std::string& address);

/// Connects. Throws `invalid` for a URL that cannot be read, and `failed` if the libraries are
/// missing or the server cannot be reached or refuses.
std::unique_ptr<Engine> open(const std::string& url);

}  // namespace rowtalk::postgres
