#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engines/driver.hpp"
#include "policy/config.hpp"
#include "tools/tool_context.hpp"

namespace rowtalk {

/// A database as the operator named it.
struct DatabaseSource {
  std::string name;
  std::string address;  ///< A path, or a URL that may hold a password.
  const Driver* driver;
  std::filesystem::path state_folder;  ///< Where its journal goes.
};

struct ToolSettings {
  ResultLimits limits;
  WritePath::Options writing;
  /// The options with which `rowtalk call` reaches the same databases, role and journals.
  std::vector<std::string> rerun_options;
};

/// One database as one role uses it: a pool of connections, opened as calls need them. Thread-safe.
class Database {
  struct Connection;

 public:
  /// A connection, until it is given back by being destroyed.
  using Lease = std::unique_ptr<ToolContext, std::function<void(ToolContext*)>>;

  /// Opens nothing. `source` and `config` must outlive it. See `declared_grants`.
  Database(const DatabaseSource& source, const Config& config, Grants declared,
           ToolSettings settings);
  ~Database();

  const DatabaseSource& source() const { return source_; }
  const ToolSettings& settings() const { return settings_; }

  /// Enough to tell which tools to offer, while the database may be down.
  const Grants& declared_grants() const { return declared_; }

  /// Whether the role may change anything here.
  bool may_write() const;

  /// With its version once it has been reached.
  std::string dialect() const;

  /// Throws if the database cannot be reached, if the config file does not fit its schema, or
  /// `busy` if every connection stays in use for as long as a call may take.
  Lease lease(const Cancellation& cancellation);

 private:
  using Clock = std::chrono::steady_clock;

  /// What the first connection found out.
  struct Known {
    std::string dialect;
    Grants grants;
    GlossaryConfig glossary;
  };

  std::unique_ptr<Connection> take(const Cancellation& cancellation);
  bool may_open() const;
  std::unique_ptr<Connection> connect();
  const Known& learn(Engine& engine);
  void give_back(std::unique_ptr<Connection> connection);

  const DatabaseSource& source_;
  const Config& config_;
  const Grants declared_;
  const ToolSettings settings_;

  mutable std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable freed_;
  std::optional<Known> known_;                    ///< Set once.
  std::deque<std::unique_ptr<Connection>> idle_;  ///< The one used last is at the back.
  size_t in_use_ = 0;
  Clock::time_point last_turn_;   ///< When a connection was last opened or given back.
  std::optional<Error> failure_;  ///< Of the last attempt to connect.
  Clock::time_point retry_at_;
};

/// The databases in which one role may do anything, in the operator's order. Never empty.
struct Databases {
  std::vector<std::unique_ptr<Database>> all;
  bool several = false;  ///< The server has more than one, though this role may not.

  std::vector<std::string> names() const;

  /// In any letter case. Null if there is none.
  Database* find(std::string_view name) const;

  /// The first if `name` is empty. Throws `invalid`, with the real names, if there is none.
  Database& named(std::string_view name) const;
};

}  // namespace rowtalk
