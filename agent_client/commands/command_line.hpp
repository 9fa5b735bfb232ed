#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "options/server_options.hpp"
#include "settings/model_settings.hpp"

namespace rowtalk::commands {

enum class Command {
  chat,
  ask,
  to_sql,
  host_config,
  query,
  tools,
  call,
  changes,
  undo,
  conversations,
  doctor
};

/// The command line of `rowtalk`. The initial values are its defaults.
struct CommandLine {
  std::string program;  ///< As it was invoked.
  Command command = Command::chat;
  /// A person is at hand here, so they may do anything and are asked about everything.
  ServerOptions server{.role = "admin", .confirm_above = 0};
  std::set<std::string> given;  ///< The options that were typed, such as "--role".
  std::string remote;           ///< The URL of a Rowtalk server to use in place of a child.
  std::vector<std::string> mcp_configs;
  settings::ModelFlags model;
  std::string resume;  ///< The id of a conversation.
  int max_steps = 20;
  bool allow_http = false;
  bool download = false;  ///< A local model may be downloaded without asking.
  bool continues = false;
  bool no_save = false;
  bool code = false;    ///< The model acts by writing Python.
  bool python = false;  ///< It has a tool that runs Python.
  std::vector<std::string> imports;

  std::string request;                 ///< ask, to-sql; the SQL of query
  bool json = false;                   ///< ask, to-sql, tools, call
  int attempts = 3;                    ///< to-sql
  std::string tool;                    ///< call
  std::string arguments = "{}";        ///< call; "-" for stdin
  int64_t limit = 20;                  ///< changes
  int64_t change = 0;                  ///< undo; 0 for the newest
  std::string database;                ///< changes, undo, to-sql, query
  std::string host;                    ///< host-config
  std::vector<std::string> to_delete;  ///< conversations

  // query
  std::string params;
  std::string format;
  std::string output;
  bool force = false;
  bool keep_formulas = false;
};

/// Fills in `line`. Returns the exit status if the program should now end, as `parse_command_line`.
std::optional<int> parse(int argc, const char* const* argv, CommandLine& line);

}  // namespace rowtalk::commands
