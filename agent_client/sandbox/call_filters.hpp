#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <linux/filter.h>

/// The two seccomp filters of a jail. A system call has to pass both.
namespace rowtalk::sandbox {

using Filter = std::vector<sock_filter>;

/// Descriptors up to this one are the jail's own, and cannot be closed or replaced.
inline constexpr int kLastFixedDescriptor = 3;

/// Goes in the three arguments that `execve` does not use. It is random, and gone from the process
/// once that call has succeeded, so the first program is also the last.
using ExecKey = std::array<uint64_t, 3>;

/// Allows what an interpreter needs for computing and for files, and refuses all else.
Filter allowed_calls(const ExecKey& key);

/// Holds up each allowed call that can take disk space or start a thread, for a Meter to judge.
Filter metered_calls();

}  // namespace rowtalk::sandbox
