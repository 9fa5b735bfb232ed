#pragma once

#include <map>
#include <memory>
#include <string>

#include "database_sources.hpp"
#include "mcp/server.hpp"

namespace rowtalk {

inline constexpr const char* kProgram = "rowtalk-mcp";

/// The databases, and the tools on them for each role that is asked for.
class Service {
 public:
  /// Both must outlive it. Throws as DatabaseSources does.
  Service(const ServerOptions& options, const Config& config);
  ~Service();

  /// A new server, for one token or one host, so that no other can answer its questions. It lasts
  /// as long as the Service, and is thread-safe, as this call is not. `url` is where the
  /// role's clients reach it, unless they start it themselves. Throws for a mistake in the
  /// settings, and if the only database cannot be opened.
  mcp::Server& new_server(const std::string& role, const std::string& url = "");

 private:
  struct Offer;

  std::vector<std::string> rerun_options(const std::string& role) const;
  void try_early(Database& database) const;

  const ServerOptions& options_;
  const Config& config_;
  DatabaseSources sources_;
  std::map<std::string, std::unique_ptr<Offer>> offers_;  ///< By role.
};

}  // namespace rowtalk
