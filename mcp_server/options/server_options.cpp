#include "options/server_options.hpp"

#include <cstdlib>
#include <span>
#include <sstream>

#include <CLI/CLI.hpp>

#include "base/address.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace rowtalk {
namespace {

/// CLI11 quotes the words that it cannot place, and one may end in a URL: `--db=NAME=URL`.
void hide_password_in(std::string& message, std::string_view word) {
  const size_t scheme_end = word.find("://");
  if (scheme_end == word.npos) return;
  const std::string_view url = word.substr(word.rfind('=', scheme_end) + 1);
  const std::string shown = without_password(url);
  for (size_t at = 0; (at = message.find(url, at)) != message.npos; at += shown.size()) {
    message.replace(at, url.size(), shown);
  }
}

}  // namespace

CLI::Validator between(double least, double most) {
  const auto check = [=](const std::string& text) {
    std::istringstream input(text);
    double value = 0;
    // CLI11 would read 010 as octal.
    if (text.size() > 1 && text[0] == '0' && text[1] != '.')
      return "leave out the leading zero of " + text;
    if (input >> value && input.eof() && value >= least && value <= most) return std::string();
    return fmt::format("expected a number from {} to {}, not \"{}\"", least, most, text);
  };
  return {check, ""};
}

std::filesystem::path ServerOptions::state_folder() const {
  if (!state_dir.empty()) return std::filesystem::absolute(state_dir);
  // The XDG specification says to ignore a relative path.
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/') {
    return std::filesystem::path(state) / "rowtalk";
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/') {
    return std::filesystem::path(home) / ".local/state/rowtalk";
  }
  fail(ErrorKind::invalid,
       "There is no folder for Rowtalk's state. Set HOME, or give --state-dir.");
}

std::vector<std::string> ServerOptions::to_arguments() const {
  std::vector<std::string> arguments;
  const auto add = [&](std::string_view option, const auto& value) {
    if (const std::string text = fmt::format("{}", value); !text.empty()) {
      arguments.push_back(fmt::format("{}={}", option, text));
    }
  };
  for (const std::string& database : databases) add("--db", database);
  add("--config", config);
  add("--scratch", scratch);
  add("--role", role);
  add("--confirm-above", confirm_above);
  add("--max-rows", max_rows);
  add("--max-bytes", max_bytes);
  add("--timeout", timeout);
  add("--state-dir", state_dir);
  if (create) arguments.emplace_back("--create");
  if (demo) arguments.emplace_back("--demo");
  if (yes) arguments.emplace_back("--yes");
  if (verbose) arguments.emplace_back("--verbose");
  return arguments;
}

void add_server_options(CLI::App& app, ServerOptions& options) {
  const auto add = [&](const char* name, const char* type, auto& value, const char* help) {
    return app.add_option(name, value, help)->type_name(type)->capture_default_str();
  };
  app.set_version_flag("--version", fmt::format("{} {}", app.get_name(), kVersion));
  app.add_option("--db", options.databases,
                 "A SQLite or DuckDB file, or a postgresql:// URL; repeatable")
      ->type_name("[NAME=]DATABASE")
      ->allow_extra_args(false);
  add("--config", "FILE", options.config, "A TOML file of databases and roles");
  app.add_flag("--create", options.create, "Create the SQLite file if it is missing");
  app.add_flag("--demo", options.demo, "Use a lasting copy of the sample database");
  add("--scratch", "FILE.sql", options.scratch, "Use a throw-away database built by this script");
  add("--role", "ROLE", options.role, "reader, editor, admin, or a role from the config file");
  add("--confirm-above", "N", options.confirm_above, "Ask before changing more than N rows")
      ->check(between(0, 1e15));
  app.add_flag("--yes", options.yes, "Approve every change in advance; roles still apply");
  add("--max-rows", "N", options.max_rows, "Most rows in one result")->check(between(1, 1e15));
  add("--max-bytes", "N", options.max_bytes, "Most bytes in one result")->check(between(200, 1e15));
  add("--timeout", "SECONDS", options.timeout, "Time limit of one call")->check(between(1e-3, 1e6));
  add("--state-dir", "DIR", options.state_dir, "Where journals are kept [~/.local/state/rowtalk]");
  app.add_flag("--verbose", options.verbose, "Show each step in full");
}

std::optional<int> parse_command_line(CLI::App& app, int argc, const char* const* argv) {
  app.get_formatter()->column_width(28);
  app.failure_message([=](const CLI::App* failed, const CLI::Error& error) {
    std::string cause = error.what();
    for (const std::string_view word : std::span(argv, argc)) hide_password_in(cause, word);
    return fmt::format("{0}: {1}. See {0} --help.\n", failed->get_name(), printable(cause));
  });
  try {
    app.parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
}

}  // namespace rowtalk
