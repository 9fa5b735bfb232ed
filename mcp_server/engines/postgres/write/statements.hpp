#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "../script.hpp"
#include "tracer.hpp"

namespace rowtalk::postgres {

/// The statements of a Write, which must outlive this.
class Statements {
 public:
  /// Parses them, and throws if the guard or the role refuses one.
  Statements(Session& session, const Write& write);

  /// The most that they would do.
  SqlKind kind() const { return kind_; }

  /// The tables that they name as what they change.
  const std::set<std::string>& targets() const { return targets_; }

  /// Runs them all. Where it changes nothing else, each also returns where its rows are.
  void run(Transaction& transaction, RowSink& rows, Sightings& sightings);

  /// The SQL that was running when `run` failed.
  const std::string& running() const { return place_.command->sql; }

  /// Throws `error` as that of the statement that was running, if there are several.
  [[noreturn]] void blame(const Error& error) const;

 private:
  class Run;

  struct Place {
    const Command* command = nullptr;
    std::optional<size_t> index;  ///< Among the Write's statements, if it has several.
    size_t number = 0;            ///< Within its script, from 1; 0 if that has no other.
  };

  void parse(const Statement& statement);

  Session& session_;
  const Write& write_;
  std::vector<Command> commands_;                                ///< Of each distinct SQL.
  std::map<std::string_view, std::pair<size_t, size_t>> spans_;  ///< Of `commands_`, by that SQL.
  SqlKind kind_ = SqlKind::read;
  std::set<std::string> targets_;
  Place place_;
};

}  // namespace rowtalk::postgres
