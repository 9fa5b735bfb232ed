#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "settings/variables.hpp"

/// What the programs that we start have in common. `argv0` helps to find this program where the
/// system has no /proc.
namespace rowtalk::settings {

/// The folder that this program is in. Empty if that is not known.
std::filesystem::path own_folder(std::string_view argv0);

/// The path of a program beside this one, or else on PATH. Empty if there is none.
std::string find_program(const std::string& name, std::string_view argv0);

/// The variables that any program needs, and `others`: from the real environment, never `.env`.
std::map<std::string, std::string> basic_environment(const Variables& variables,
                                                     Variables::Names others = {});

}  // namespace rowtalk::settings
