#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Validator;
}  // namespace CLI

namespace rowtalk {

/// The command line of `rowtalk-mcp`. The initial values are the server's defaults.
struct ServerOptions {
  std::vector<std::string> databases;  ///< Each is `[NAME=]DATABASE`.
  std::string config;
  bool create = false;
  bool demo = false;
  std::string scratch;
  std::string role = "editor";
  int64_t confirm_above = 50;
  bool yes = false;
  int64_t max_rows = 200;
  int64_t max_bytes = 16000;
  double timeout = 30;
  std::string state_dir;  ///< Empty for the usual place.
  bool verbose = false;

  /// Whether a database is named, by `--db`, `--demo` or `--scratch`. A config file may name one.
  bool names_database() const { return !databases.empty() || demo || !scratch.empty(); }

  /// `state_dir` made absolute, or the usual place. The folder may not exist yet.
  std::filesystem::path state_folder() const;

  /// The arguments that give another process these options, whatever its own defaults.
  std::vector<std::string> to_arguments() const;
};

/// Checks that an option is a number in a range. CLI11's own check prints its bounds as
/// floating-point numbers, and lets NaN through.
CLI::Validator between(double least, double most);

/// Declares every option but the positional DATABASE. Help shows the current values of `options` as
/// the defaults, and parsing writes into it.
void add_server_options(CLI::App& app, ServerOptions& options);

/// Parses a command line. Returns the exit status if the program should now end: 0 after printing
/// help or the version, 2 after printing what is wrong.
std::optional<int> parse_command_line(CLI::App& app, int argc, const char* const* argv);

}  // namespace rowtalk
