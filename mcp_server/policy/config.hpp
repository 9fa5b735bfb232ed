#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace rowtalk {

/// A word from the config file, with the place to point at if it proves wrong.
struct Setting {
  std::string value;
  std::string place;  ///< "FILE:LINE"
};

using SettingPairs = std::vector<std::pair<Setting, Setting>>;

/// What the operator says of a database, for models to read.
struct GlossaryConfig {
  struct Note {
    std::string table;
    std::string column;  ///< "" for a note on the table.
    std::string text;
  };

  std::vector<Setting> rules;
  SettingPairs terms;       ///< Each with its meaning.
  SettingPairs examples;    ///< A question and its SQL.
  std::vector<Note> notes;  ///< Filled in by `checked_glossary`.
};

/// `[databases.NAME]`
struct DatabaseConfig {
  Setting name;
  std::string url;  ///< With variables expanded, and a path made absolute. May be empty.
  GlossaryConfig glossary;
  SettingPairs notes;  ///< On "TABLE" or "TABLE.COLUMN", as written.
};

/// `[roles.ROLE.DATABASE]`. Names are as written: only a catalog can check them.
struct RoleConfig {
  struct Hidden {
    Setting table;
    std::vector<Setting> columns;
  };

  Setting role;
  Setting database;
  std::vector<Setting> read;
  std::vector<Setting> insert;
  std::vector<Setting> update;
  std::vector<Setting> remove;
  std::vector<Hidden> hide;
};

struct Config {
  std::vector<DatabaseConfig> databases;
  std::vector<RoleConfig> roles;
  /// Each role with a token. Variables are not yet expanded, since only HTTP needs them set.
  SettingPairs tokens;
};

/// Throws `invalid`, with the line and the fix, for anything that it does not understand.
Config load_config(const std::filesystem::path& file);

/// The value of `setting`, with each `${NAME}` taken from the environment. Throws if one is unset.
std::string expand_variables(const Setting& setting);

/// Throws `invalid` with the place of `setting` before `message`.
[[noreturn]] void fail_at(const Setting& setting, std::string_view message);

/// Runs `look_up` on the value of `setting`, and points at the setting if that fails.
decltype(auto) found_for(const Setting& setting, const auto& look_up) {
  try {
    return look_up(setting.value);
  } catch (const Error& error) {
    fail_at(setting, error.what());
  }
}

}  // namespace rowtalk
