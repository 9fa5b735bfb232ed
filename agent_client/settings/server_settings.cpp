#include "settings/server_settings.hpp"

#include <algorithm>

#include "base/address.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "options/database_option.hpp"
#include "programs.hpp"
#include "settings/database_settings.hpp"
#include "settings/model_settings.hpp"
#include "settings/remote_settings.hpp"

namespace rowtalk::settings {
namespace {

namespace fs = std::filesystem;

constexpr const char* kServerName = "rowtalk-mcp";

/// The server stops a call at its own time limit. This is how much longer it gets to say so.
constexpr Seconds kGrace{10};

std::string find_server(std::string_view argv0) {
  if (std::string found = find_program(kServerName, argv0); !found.empty()) return found;
  fail(ErrorKind::invalid, "Cannot find {} beside rowtalk or on PATH. Install the two together.",
       kServerName);
}

/// All of libpq's begin with PG, and only one has an underscore. Many other programs' do.
bool is_for_a_driver(std::string_view name) {
  return (name.starts_with("PG") && name.find('_') == std::string_view::npos) ||
         name == "PGCONNECT_TIMEOUT" || name == "ROWTALK_LIBPQ" || name == "ROWTALK_LIBPG_QUERY" ||
         name == "ROWTALK_LIBDUCKDB" || name == "ROWTALK_DUCKDB_MEMORY" ||
         name == "ROWTALK_SQLITE_DISK_MIB";
}

Variables::Names driver_variables(const Variables& variables) {
  Variables::Names names;
  for (const auto& [name, assignment] : variables.environment()) {
    if (is_for_a_driver(name) && !assignment.value.empty()) names.push_back(name);
  }
  return names;
}

/// The variables that the options and the config file refer to, but for those that the server must
/// not have.
std::vector<std::string> variables_to_pass(const ServerOptions& options) {
  std::vector<std::string> names = mentioned_variables(options);
  std::erase_if(names, [](const std::string& name) {
    const bool steers_loader =
        name.starts_with("LD_") || name.starts_with("DYLD_") || name.starts_with("ROWTALK_LIB");
    return steers_loader || is_model_key(name) || name == kTokenVariable;
  });
  return names;
}

std::string anchored_file(const std::string& path) {
  if (std::error_code ignored; !path.empty() && !fs::exists(path, ignored)) {
    fail(ErrorKind::invalid, "There is no file {}.", path);
  }
  return anchored(path);
}

}  // namespace

Seconds reply_timeout(const ServerOptions& options) { return Seconds(options.timeout) + kGrace; }

servers::Launch server_launch(const ServerOptions& options, const Variables& variables,
                              std::string_view argv0) {
  Variables::Names inherited = driver_variables(variables);
  inherited.insert(inherited.end(), {"XDG_STATE_HOME", "SQLITE_TMPDIR"});
  servers::Launch launch{.program = find_server(argv0),
                         .environment = basic_environment(variables, inherited),
                         .timeout = reply_timeout(options),
                         .keeps_data = options.scratch.empty()};
  bool has_url_from_dotenv = false;
  const auto pass = [&](std::string_view name) {
    const std::optional<Variable> variable = variables.find({name});
    if (!variable) return;
    launch.environment.emplace(variable->name, variable->value);
    has_url_from_dotenv |= variable->source == Source::dotenv && is_url(trim(variable->value));
  };
  if (!options.names_database()) pass(kDatabasePath);
  for (const std::string& name : variables_to_pass(options)) pass(name);
  // Otherwise a folder that was downloaded could collect the password in the environment.
  if (has_url_from_dotenv) launch.environment.erase(kPgPassword);
  if (const auto password = variables.find({kPgPassword}, Source::dotenv)) {
    launch.environment.emplace(kPgPassword, password->value);
  }

  ServerOptions without_urls = options;
  for (int count = 0; std::string & text : without_urls.databases) {
    DatabaseOption database = DatabaseOption::parse(text);
    if (!is_url(trim(database.address)) || database.address.starts_with(kVariableScheme)) continue;
    const std::string variable = fmt::format("ROWTALK_DATABASE_{}", ++count);
    launch.environment[variable] =
        std::exchange(database.address, std::string(kVariableScheme) + variable);
    text = database.text();
  }
  launch.arguments = without_urls.to_arguments();
  return launch;
}

PortableLaunch portable_launch(ServerOptions options, const std::set<std::string>& given,
                               const Variables& variables, std::string_view argv0) {
  PortableLaunch launch{.program = fs::absolute(find_server(argv0))};
  if (!names_database(options)) {
    const auto path = variables.find({kDatabasePath});
    if (!path) fail(ErrorKind::invalid, "No database is named. Give one with --db, or try --demo.");
    options.databases = {path->value};
  }
  bool may_use_libpq = !options.config.empty();
  for (std::string& text : options.databases) {
    DatabaseOption database = DatabaseOption::parse(text);
    if (const std::string url(trim(database.address)); is_url(url)) {
      database.address = without_password(url);
      launch.lost_password |= database.address != url;
      may_use_libpq = true;
    } else {
      database.address =
          options.create ? anchored(database.address) : anchored_file(database.address);
    }
    text = database.text();
  }
  options.config = anchored_file(options.config);
  options.scratch = anchored_file(options.scratch);
  // A host may not pass this on, and then `rowtalk undo` would not find the host's changes.
  if (variables.find({"XDG_STATE_HOME"}, Source::environment))
    options.state_dir = options.state_folder();
  options.state_dir = anchored(options.state_dir);

  const std::vector<std::string> defaults = ServerOptions().to_arguments();
  const auto option_in = [](const std::string& word) { return word.substr(0, word.find('=')); };
  launch.arguments = options.to_arguments();
  std::erase_if(launch.arguments, [&](const std::string& word) {
    return !given.contains(option_in(word)) &&
           std::ranges::count(defaults, option_in(word), option_in) > 0;
  });

  std::set<std::string> names;
  for (std::string& name : variables_to_pass(options)) names.insert(std::move(name));
  for (const std::string_view name : driver_variables(variables)) {
    if (may_use_libpq || !name.starts_with("PG")) names.emplace(name);
  }
  launch.variables.assign(names.begin(), names.end());
  return launch;
}

}  // namespace rowtalk::settings
