#include "session.hpp"

#include <algorithm>

#include "base/address.hpp"
#include "base/text.hpp"
#include "options/database_option.hpp"
#include "settings/database_settings.hpp"
#include "settings/mcp_config.hpp"
#include "settings/remote_settings.hpp"
#include "settings/server_settings.hpp"
#include "terminal/interrupt.hpp"

namespace rowtalk::commands {
namespace {

bool could_use_other_servers(const CommandLine& line) {
  if (line.command == Command::call)
    return line.tool.find(servers::kToolSeparator) != line.tool.npos;
  return line.command != Command::to_sql && line.command != Command::changes &&
         line.command != Command::undo && line.command != Command::query;
}

/// A server with one database does not say what it is called. Empty if the options do not either.
std::string name_of_only_database(const CommandLine& line) {
  const ServerOptions& options = line.server;
  if (!options.databases.empty()) {
    if (auto [name, address] = DatabaseOption::parse(options.databases[0]); !name.empty())
      return name;
  }
  return options.config.empty() && line.remote.empty() ? "main" : "";
}

}  // namespace

Session::Session(CommandLine line, terminal::Terminal& terminal)
    : line_(std::move(line)),
      variables_(settings::Variables::load()),
      terminal_(terminal),
      interrupt_(terminal::catch_interrupts()) {
  if (line_.remote.empty() && settings::falls_back_on_demo(line_.server, variables_)) {
    line_.server.demo = true;
  }
}

servers::Toolbox& Session::toolbox() {
  if (toolbox_) return *toolbox_;
  servers::Toolbox::Settings settings{.confirm_above = line_.server.confirm_above,
                                      .max_bytes = static_cast<size_t>(line_.server.max_bytes)};
  if (line_.remote.empty()) {
    settings.address = settings::server_launch(line_.server, variables_, line_.program);
  } else {
    servers::Remote remote = settings::remote_rowtalk(line_.remote, line_.allow_http, variables_);
    remote.timeout = settings::reply_timeout(line_.server);
    settings.address = std::move(remote);
  }
  for (const std::string& file : line_.mcp_configs) {
    std::ranges::move(settings::read_mcp_config(file, line_.allow_http, variables_),
                      std::back_inserter(settings.others));
  }
  if (!could_use_other_servers(line_)) settings.others.clear();
  return toolbox_.emplace(settings, std::bind_front(&Session::ask, this),
                          static_cast<Person&>(*this), interrupt_);
}

std::vector<std::string> Session::chosen_databases() {
  const std::vector<std::string>& all = toolbox().databases();
  if (line_.database.empty()) return all;
  for (const std::string& name : all) {
    if (equal_ignoring_ascii_case(name.empty() ? name_of_only_database(line_) : name,
                                  line_.database)) {
      return {name};
    }
  }
  fail(ErrorKind::invalid, "--database picks a database by name, and \"{}\" is not one. {}",
       without_password(line_.database),
       all.front().empty() ? "There is only one here, so leave it out; a file or URL goes in --db."
                           : "The names are: " + join(all, ", ") + '.');
}

std::optional<bool> Session::confirm(std::string_view text, std::string_view question) {
  return terminal_.confirm(text, question, interrupt_);
}

std::optional<std::string> Session::enter(std::string_view prompt) {
  return terminal_.enter(prompt, interrupt_);
}

void Session::tell(std::string_view message) { terminal_.tell(message, terminal::Style::yellow); }

servers::Consent Session::ask(const std::string& preview) {
  if (line_.server.yes) return servers::Consent::given;  // A remote server does not know of it.
  if (const auto yes = confirm(preview, "Commit this change?")) {
    return *yes ? servers::Consent::given : servers::Consent::refused;
  }
  tell(
      "  This needs approval, and there is no terminal to ask on. Run it in one, or "
      "give --yes to approve changes in advance.");
  return servers::Consent::unavailable;
}

std::string Session::undo_command(const servers::Change& change) {
  const ServerOptions& options = line_.server;
  if (!options.scratch.empty() &&
      equal_ignoring_ascii_case(change.database, toolbox().databases().front())) {
    return "";
  }
  std::string command = fmt::format("rowtalk undo {}", change.number);
  const auto add = [&](std::string_view option, std::string_view value) {
    if (!value.empty()) command += fmt::format(" {} {}", option, shell_quote(value));
  };
  add("--database", change.database);
  add("--server", line_.remote);
  if (line_.allow_http && !line_.remote.empty()) command += " --allow-http";
  for (const std::string& text : options.databases) {
    DatabaseOption database = DatabaseOption::parse(text);
    database.address = without_password(database.address);
    const bool name_goes_without_saying = database.name == "main" && options.config.empty() &&
                                          DatabaseOption::parse(database.address).name.empty();
    add("--db", name_goes_without_saying ? database.address : database.text());
  }
  if (options.demo) command += " --demo";
  add("--config", options.config);
  add("--state-dir", options.state_dir);
  return command;
}

}  // namespace rowtalk::commands
