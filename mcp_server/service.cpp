#include "service.hpp"

#include <deque>

#include "base/address.hpp"
#include "base/log.hpp"
#include "base/version.hpp"
#include "policy/roles.hpp"
#include "tools/schema_library.hpp"
#include "tools/toolbox.hpp"

namespace rowtalk {

struct Service::Offer {
  explicit Offer(Databases open)
      : databases(std::move(open)), tools(databases), library(databases) {}

  mcp::Server& add_server() {
    return servers.emplace_back(mcp::Server::Options{{kProgram, kVersion}, tools.instructions()},
                                tools, &library);
  }

  Databases databases;
  Toolbox tools;
  SchemaLibrary library;
  std::deque<mcp::Server> servers;
};

Service::Service(const ServerOptions& options, const Config& config)
    : options_(options), config_(config), sources_(options, config) {
  std::vector<std::string> names;
  for (const DatabaseSource& source : sources_.all()) names.push_back(source.name);
  check_roles(config, names);
}

Service::~Service() = default;

mcp::Server& Service::new_server(const std::string& role, const std::string& url) {
  if (const auto found = offers_.find(role); found != offers_.end())
    return found->second->add_server();
  const ToolSettings settings{
      .limits = {static_cast<size_t>(options_.max_rows), static_cast<size_t>(options_.max_bytes)},
      .writing = {options_.confirm_above, options_.yes, Seconds(options_.timeout)},
      .rerun_options =
          url.empty() ? rerun_options(role) : std::vector<std::string>{"--server", url}};
  Databases databases{.several = sources_.all().size() > 1};
  for (const DatabaseSource& source : sources_.all()) {
    std::optional<Grants> grants = declared_grants(role, config_, source.name);
    if (!grants) continue;
    try_early(*databases.all.emplace_back(
        std::make_unique<Database>(source, config_, std::move(*grants), settings)));
    log::debug(fmt::format("Serving {} as {}.", without_password(source.address), role));
  }
  return (offers_[role] = std::make_unique<Offer>(std::move(databases)))->add_server();
}

std::vector<std::string> Service::rerun_options(const std::string& role) const {
  std::vector<std::string> words = sources_.naming_options();
  words.insert(words.end(), {"--role", role, "--state-dir", sources_.all().back().state_folder});
  if (!options_.config.empty()) {
    words.insert(words.end(), {"--config", std::filesystem::absolute(options_.config)});
  }
  return words;
}

/// A mistake in the settings should show at once. But of several databases, one that is down must
/// not stop the others, nor one that is far away delay them.
void Service::try_early(Database& database) const {
  const bool alone = sources_.all().size() == 1;
  if (!alone && is_url(database.source().address)) return;
  try {
    database.lease(Cancellation());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::invalid || (alone && error.kind() != ErrorKind::busy)) throw;
    log::warn(error.what());
  }
}

}  // namespace rowtalk
