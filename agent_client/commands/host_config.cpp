#include "host_config.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/text.hpp"
#include "settings/remote_settings.hpp"
#include "settings/server_settings.hpp"

namespace rowtalk::commands {
namespace {

/// How one host wants its entries.
struct Host {
  const char* name;
  const char* place;
  const char* list_key = "mcpServers";
  /// Before the name of one of the host's variables, with "}" after it. Null if it has no such
  /// form.
  const char* variable_start = nullptr;
  const char* url_key = "url";  ///< Null if its file cannot name a remote server.
  bool names_type = false;
  bool is_toml = false;
};

constexpr std::array kHosts = {
    Host{.name = "claude-desktop",
         .place =
             "claude_desktop_config.json (Settings, Developer, Edit Config), and restart Claude",
         .url_key = nullptr},
    Host{.name = "claude-code",
         .place = ".mcp.json in your project, or ~/.claude.json for all projects",
         .variable_start = "${",
         .names_type = true},
    Host{.name = "cursor",
         .place = ".cursor/mcp.json in your project, or ~/.cursor/mcp.json for all projects",
         .variable_start = "${env:"},
    Host{.name = "vscode",
         .place = ".vscode/mcp.json in your project",
         .list_key = "servers",
         .variable_start = "${env:",
         .names_type = true},
    Host{.name = "codex",
         .place = "~/.codex/config.toml",
         .list_key = "mcp_servers",
         .is_toml = true},
    Host{.name = "gemini",
         .place =
             ".gemini/settings.json in your project, or ~/.gemini/settings.json for all projects",
         .variable_start = "${",
         .url_key = "httpUrl"}};

std::string reference(const Host& host, const std::string& variable) {
  return host.variable_start + variable + '}';
}

void add_child(Json& entry, const Host& host, Session& session) {
  const CommandLine& line = session.line();
  const auto [program, arguments, variables, lost_password] =
      settings::portable_launch(line.server, line.given, session.variables(), line.program);
  if (host.names_type) entry["type"] = "stdio";
  entry["command"] = program;
  entry["args"] = arguments;
  for (const std::string& variable : variables) {
    if (host.is_toml) entry["env_vars"].push_back(variable);
    if (host.variable_start != nullptr) entry["env"][variable] = reference(host, variable);
  }
  if (!variables.empty()) {
    session.terminal().note(fmt::format(
        "The server needs {}, which you must {}.", join(variables, ", "),
        entry.contains("env") || host.is_toml ? "set where the host starts"
                                              : R"(add to the entry as "env": {"NAME": "value"})"));
  }
  if (lost_password) {
    session.terminal().note("The database's password is left out. Put it in ~/.pgpass.");
  }
}

void add_remote(Json& entry, const Host& host, Session& session) {
  if (host.url_key == nullptr) {
    fail(ErrorKind::invalid,
         "The file of {} cannot name a remote server. Give --db for a server of its own, or use "
         "another host.",
         host.name);
  }
  if (host.names_type) entry["type"] = "http";
  entry[host.url_key] = settings::rowtalk_url(session.line().remote, session.line().allow_http);
  if (host.is_toml) {
    entry["bearer_token_env_var"] = settings::kTokenVariable;
  } else {
    entry["headers"]["Authorization"] = "Bearer " + reference(host, settings::kTokenVariable);
  }
  session.terminal().note(
      fmt::format("Set {} to your token where the host starts.", settings::kTokenVariable));
}

std::string text_of(const Json& entry, const Host& host) {
  if (!host.is_toml) return Json{{host.list_key, {{"rowtalk", entry}}}}.dump(2);
  std::string text = fmt::format("[{}.rowtalk]", host.list_key);
  // JSON's strings, and lists of them, are TOML's too.
  for (const auto& [key, value] : entry.items())
    text += fmt::format("\n{} = {}", key, value.dump());
  return text;
}

}  // namespace

std::vector<std::string> host_names() {
  std::vector<std::string> names(kHosts.size());
  std::ranges::transform(kHosts, names.begin(), &Host::name);
  return names;
}

Status host_config(Session& session) {
  const Host& host = *std::ranges::find(kHosts, session.line().host, &Host::name);
  Json entry;
  (session.line().remote.empty() ? add_child : add_remote)(entry, host, session);
  try {
    session.terminal().print(text_of(entry, host));
  } catch (const Json::type_error&) {
    fail(ErrorKind::invalid, "A path is not UTF-8, so no host's file can hold it. Rename it.");
  }
  session.terminal().note(fmt::format("Add this to {}.", host.place), terminal::Style::dim);
  return Status::done;
}

}  // namespace rowtalk::commands
