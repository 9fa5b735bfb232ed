#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <thread>

#include "base/deadline.hpp"
#include "base/files.hpp"

namespace rowtalk::test {

/// Stands between one client at a time and the Cluster, and can hang up on both at a COMMIT.
class CommitCutter {
 public:
  enum class Cut { never, before_commit, after_commit };

  CommitCutter();
  ~CommitCutter();

  std::string url(const std::string& database) const;

  /// For the next COMMIT only.
  void cut(Cut when) { cut_ = when; }

 private:
  void relay(int client);

  TemporaryFolder folder_{"/tmp"};
  Descriptor listener_;
  std::atomic<Cut> cut_ = Cut::never;
  Cancellation stopping_;
  std::thread thread_;
};

}  // namespace rowtalk::test
