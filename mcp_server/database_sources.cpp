#include "database_sources.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/address.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "demo_sql.hpp"
#include "drivers.hpp"
#include "options/database_option.hpp"
#include "sqlite/sqlite_engine.hpp"

namespace rowtalk {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMain = "main";

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::string dereferenced(std::string address) {
  if (is_url(trim(address))) address = std::string(trim(address));
  if (!address.starts_with(kVariableScheme)) return address;
  const std::string name = address.substr(kVariableScheme.size());
  address = trim(variable(name));
  if (address.empty()) fail(ErrorKind::invalid, "Set {} to the address of the database.", name);
  return address;
}

void create(const fs::path& file, const std::string& script, const std::string& source) {
  try {
    sqlite::create(file, script);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid) throw;
    fail(ErrorKind::invalid, "Cannot build a database from {}: {}.", source, error.what());
  }
}

/// What a database with no name is called: `main`, unless the config file speaks of just one and
/// the options do not name that.
std::string default_name(const std::vector<DatabaseOption>& given, const Config& config) {
  if (config.databases.size() != 1) return kMain;
  const std::string& only = config.databases[0].name.value;
  return std::ranges::find(given, only, &DatabaseOption::name) == given.end() ? only : kMain;
}

}  // namespace

DatabaseSources::DatabaseSources(const ServerOptions& options, const Config& config) {
  std::vector<DatabaseOption> given(options.databases.size());
  std::ranges::transform(options.databases, given.begin(), DatabaseOption::parse);
  const std::string unnamed = default_name(given, config);
  const bool config_names_one = std::ranges::any_of(
      config.databases, [](const DatabaseConfig& each) { return !each.url.empty(); });
  if (!options.names_database() && !config_names_one) given = {{"", variable("DATABASE_PATH")}};

  if (!options.scratch.empty()) {
    const fs::path& folder = scratch_.emplace().path();
    create(folder / "scratch.db", read_text_file(options.scratch), options.scratch);
    add(unnamed, folder / "scratch.db", folder);
  }
  if (options.demo) {
    const fs::path folder = options.state_folder();
    make_private_folder(folder);
    create(folder / "demo.db", kDemoSql, "the demo");
    add(unnamed, folder / "demo.db", folder);
  }
  const auto add_users = [&](const std::string& name, const std::string& written) {
    std::string address = dereferenced(written);
    if (address.empty()) {
      fail(ErrorKind::invalid,
           "No database is named. Give a SQLite or DuckDB file or a postgresql:// URL, or try "
           "--demo.");
    }
    refuse_near_url(address);
    if (options.create && !is_url(address)) create(address, "", "nothing");
    add(name, std::move(address), options.state_folder());
  };
  for (const auto& [name, address] : given) add_users(name.empty() ? unnamed : name, address);

  for (const auto& [name, address, driver, state_folder] : sources_) {
    naming_options_.insert(naming_options_.end(), {"--db", (name == unnamed ? "" : name + '=') +
                                                               without_password(address)});
  }
  for (const DatabaseConfig& database : config.databases) {
    if (has(database.name.value)) continue;
    if (database.url.empty()) {
      fail_at(database.name,
              fmt::format("No database is called \"{0}\". Give it a url here, or name it with --db "
                          "{0}=DATABASE.",
                          database.name.value));
    }
    add_users(database.name.value, database.url);
  }
}

bool DatabaseSources::has(const std::string& name) const {
  return std::ranges::any_of(sources_, [&](const DatabaseSource& source) {
    return equal_ignoring_ascii_case(source.name, name);
  });
}

void DatabaseSources::add(std::string name, std::string address, const fs::path& state_folder) {
  if (has(name)) {
    fail(ErrorKind::invalid,
         "Two databases are called \"{}\". Give each its own name, as in --db NAME=DATABASE.",
         name);
  }
  // A link may be pointed elsewhere later, and every connection must reach the same file.
  if (std::error_code ignored; !is_url(address) && fs::exists(address, ignored)) {
    address = fs::canonical(address);
  }
  const Driver& driver = driver_for(address);
  sources_.push_back({std::move(name), std::move(address), &driver, state_folder});
}

}  // namespace rowtalk
