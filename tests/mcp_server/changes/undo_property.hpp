#pragma once

#include <functional>
#include <string>

#include "support/server.hpp"

/// The property that every engine that writes must have: a preview equals its commit, an undo
/// restores an equal dump, and so does a redo.
namespace rowtalk::test {

/// A random database, as a program other than Rowtalk sees it.
struct Subject {
  std::string setup;  ///< The SQL that made it, to show after a failure.
  std::function<std::string()> next_write;
  std::function<std::string()> dump;
  std::function<int64_t(const std::string& table)> size_of;
  /// Whether the write may rightly have no undo, for the reason that its preview gives.
  std::function<bool(const std::string& why)> excuses = [](const auto&) { return false; };
  /// Asked after each write.
  std::function<bool()> can_be_redone = [] { return true; };
};

/// Gives `subject` a few writes, undoes them and redoes them. Returns how many were undone.
unsigned check_undo_property(const Subject& subject, Server& server);

/// Runs `check` for `usual` seeds, and requires more changes than seeds in all.
/// ROWTALK_CASES=10000 runs more; ROWTALK_SEED says where to start.
void for_each_seed(unsigned usual, const std::function<unsigned(unsigned seed)>& check);

}  // namespace rowtalk::test
