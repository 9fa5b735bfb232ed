#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "engines/engine.hpp"

namespace rowtalk::sqlite {

/// Opens an existing SQLite file. Throws if it is missing or is no sound database; a locked one
/// opens, and is waited for by each call.
std::unique_ptr<Engine> open(const std::filesystem::path& file);

/// Makes a database from the SQL of an operator, which is trusted. The file appears whole or not at
/// all, and one that is there already is left as it is. Throws `invalid` with SQLite's words.
void create(const std::filesystem::path& file, const std::string& script);

}  // namespace rowtalk::sqlite
