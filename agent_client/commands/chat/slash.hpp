#pragma once

#include <string>
#include <string_view>

#include "shell.hpp"

/// The commands that begin with a slash.
namespace rowtalk::commands {

Status run_slash_command(Shell& shell, std::string_view text);

terminal::Completions complete_slash_command(Shell& shell, std::string_view text);

}  // namespace rowtalk::commands
