#pragma once

#include <string>

#include "schema.hpp"

/// The two parts of Engine::versions. SQLite's own counters will not do: data_version means nothing
/// to another connection, and schema_version repeats in a file that was rebuilt.
namespace rowtalk::sqlite {

std::string schema_fingerprint(const Schema& schema);

/// From the identity, size and times of the file and its log. They are not opened, since to close
/// one would drop this process's locks on it.
std::string data_fingerprint(const std::string& path);

}  // namespace rowtalk::sqlite
