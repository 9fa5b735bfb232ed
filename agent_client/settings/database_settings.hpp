#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "options/server_options.hpp"
#include "settings/variables.hpp"

/// What the options, the variables and the config file say of the databases.
namespace rowtalk::settings {

inline constexpr std::string_view kDatabasePath = "DATABASE_PATH";
inline constexpr const char* kPgPassword = "PGPASSWORD";

/// Whether a flag or the config file names a database. If not, DATABASE_PATH does.
bool names_database(const ServerOptions& options);

/// Whether to use the demo: ROWTALK_DEFAULT_DEMO is 1, and no flag, variable or config file names a
/// database.
bool falls_back_on_demo(const ServerOptions& options, const Variables& variables);

/// The variables that are named by `env://NAME` or, in the config file, by `${NAME}`.
std::vector<std::string> mentioned_variables(const ServerOptions& options);

/// Every file and folder that the server may keep data or secrets in. They need not exist. For
/// options that a server has accepted.
std::vector<std::filesystem::path> server_files(const ServerOptions& options,
                                                const Variables& variables);

/// The options that name the same databases from any folder, with no password.
std::vector<std::string> naming_options(const ServerOptions& options, const Variables& variables);

/// `path` from any folder. Empty if it is.
std::string anchored(const std::string& path);

}  // namespace rowtalk::settings
