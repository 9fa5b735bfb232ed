#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "options/server_options.hpp"
#include "policy/config.hpp"
#include "tools/database.hpp"

namespace rowtalk {

/// The databases that the options name, then those of the config file; else `$DATABASE_PATH`.
class DatabaseSources {
 public:
  /// Makes files if the options say to, and opens none. Throws `invalid` if no database is named,
  /// or two share a name.
  DatabaseSources(const ServerOptions& options, const Config& config);

  const std::vector<DatabaseSource>& all() const { return sources_; }

  /// The options that name the same databases from any folder, beside the same `--config`. They
  /// hold no password.
  const std::vector<std::string>& naming_options() const { return naming_options_; }

 private:
  bool has(const std::string& name) const;
  void add(std::string name, std::string address, const std::filesystem::path& state_folder);

  std::optional<TemporaryFolder> scratch_;
  std::vector<DatabaseSource> sources_;
  std::vector<std::string> naming_options_;
};

}  // namespace rowtalk
