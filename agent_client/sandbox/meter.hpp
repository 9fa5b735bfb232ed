#pragma once

#include <thread>

#include "base/files.hpp"

namespace rowtalk::sandbox {

/// Rations a jail's disk space and threads, for which the kernel has no limit that an ordinary
/// user can set on one process. It judges each call that `metered_calls` holds up, by the call's
/// number and registers alone: unlike memory, those cannot change once they have been looked at.
class Meter {
 public:
  /// `listener` is that of the filter.
  explicit Meter(Descriptor listener);

  /// Waits for the jail's process, which must have been reaped.
  ~Meter() { thread_.join(); }

 private:
  std::thread thread_;
};

}  // namespace rowtalk::sandbox
