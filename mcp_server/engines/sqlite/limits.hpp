#pragma once

#include <cstdint>

#include "base/deadline.hpp"

/// What SQL may take of the machine.
namespace rowtalk::sqlite {

inline constexpr int kMaxHeapMiB = 768;
inline constexpr const char* kDiskVariable = "ROWTALK_SQLITE_DISK_MIB";

/// SQLITE_FULL, with an extension that SQLite does not use.
inline constexpr int kTemporarySpaceFull = 13 | 0x7f00;

/// The most that all temporary files may hold, and that one change may add to a database.
int64_t max_disk_mib();

/// Sets the limits for the whole process. Call it once, before any database or journal is opened.
void set_limits();

/// SQLite limits the depth of what is written, but not of what it builds as it merges views and
/// CTEs, and that could overflow the stack. So it is refused memory when deep in its own calls.
/// Says whether that has happened on this thread since it was last asked.
bool take_stack_refusal();

/// SQLite asks whether to stop only in a loop, and only every so many steps. So while this lives,
/// and once `deadline` has passed, its thread is also refused the memory for any large value.
class StepLimit {
 public:
  explicit StepLimit(const Deadline& deadline);
  StepLimit(const StepLimit&) = delete;
  StepLimit& operator=(const StepLimit&) = delete;
  ~StepLimit();

 private:
  const Deadline* outer_;
};

}  // namespace rowtalk::sqlite
