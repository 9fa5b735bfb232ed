#include "settings/database_settings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/address.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "options/database_option.hpp"
#include "options/toml_library.hpp"

namespace rowtalk::settings {
namespace {

namespace fs = std::filesystem;

std::string config_text(const ServerOptions& options) {
  return options.config.empty() ? "" : read_text_file(options.config);
}

/// The `url` of each database in the config file, as it is written. Throws if that is not TOML.
std::vector<std::string> config_addresses(const ServerOptions& options) {
  std::vector<std::string> addresses;
  const toml::table config = toml::parse(config_text(options));
  if (const toml::table* databases = config["databases"].as_table()) {
    for (const auto& [name, entry] : *databases) {
      if (const auto url = entry.at_path("url")) addresses.push_back(url.value_or(std::string()));
    }
  }
  return addresses;
}

/// The names written as `${NAME}`.
Variables::Names variables_in(std::string_view text) {
  Variables::Names names;
  for (size_t at = 0; (at = text.find("${", at)) != std::string_view::npos;) {
    at += 2;
    names.push_back(text.substr(at, text.find_first_of("$}", at) - at));
  }
  return names;
}

std::string value_of(std::string_view name, const Variables& variables) {
  return variables.find({name}).value_or(Variable{}).value;
}

/// `address`, or for `env://NAME` the one in that variable.
std::string resolved(const std::string& address, const Variables& variables) {
  if (!address.starts_with(kVariableScheme)) return address;
  return value_of(address.substr(kVariableScheme.size()), variables);
}

}  // namespace

bool names_database(const ServerOptions& options) {
  try {
    return options.names_database() || !config_addresses(options).empty();
  } catch (const toml::parse_error&) {
    return true;  // It may, and the server will say what is wrong with the file.
  }
}

bool falls_back_on_demo(const ServerOptions& options, const Variables& variables) {
  const auto wanted = variables.find({"ROWTALK_DEFAULT_DEMO"}, Source::environment);
  return wanted && wanted->value == "1" && !names_database(options) &&
         !variables.find({kDatabasePath});
}

std::vector<std::string> mentioned_variables(const ServerOptions& options) {
  const std::string config = config_text(options);
  const Variables::Names in_config = variables_in(config);
  std::vector<std::string> names(in_config.begin(), in_config.end());
  for (const std::string& text : options.databases) {
    const std::string address = DatabaseOption::parse(text).address;
    if (address.starts_with(kVariableScheme))
      names.push_back(address.substr(kVariableScheme.size()));
  }
  return names;
}

std::vector<fs::path> server_files(const ServerOptions& options, const Variables& variables) {
  std::vector<fs::path> files = {options.config, options.scratch, options.state_folder()};
  const auto add = [&](const fs::path& folder, const std::string& written) {
    std::string address = written;
    for (const std::string_view name : variables_in(written)) {
      const std::string mark = fmt::format("${{{}}}", name);
      if (const size_t at = address.find(mark); at != std::string::npos) {
        address.replace(at, mark.size(), value_of(name, variables));
      }
    }
    address = resolved(address, variables);
    if (!address.empty()) files.push_back(folder / address);
  };
  add("", value_of(kDatabasePath, variables));
  for (const std::string& text : options.databases) add("", DatabaseOption::parse(text).address);
  for (const std::string& address : config_addresses(options)) {
    add(fs::path(options.config).parent_path(), address);
  }
  std::erase(files, "");
  return files;
}

std::vector<std::string> naming_options(const ServerOptions& options, const Variables& variables) {
  const std::vector<std::string> given =
      names_database(options) ? options.databases : std::vector{value_of(kDatabasePath, variables)};
  std::vector<std::string> words;
  if (options.demo) words.emplace_back("--demo");
  for (const std::string& text : given) {
    auto [name, address] = DatabaseOption::parse(text);
    address = resolved(address, variables);
    address = is_url(trim(address)) ? without_password(trim(address)) : anchored(address);
    words.insert(words.end(), {"--db", DatabaseOption{name == "main" ? "" : name, address}.text()});
  }
  if (!options.config.empty()) words.insert(words.end(), {"--config", anchored(options.config)});
  return words;
}

std::string anchored(const std::string& path) {
  return path.empty() ? path : fs::weakly_canonical(fs::absolute(path)).string();
}

}  // namespace rowtalk::settings
