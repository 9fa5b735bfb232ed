#pragma once

#include <cstdint>

/// What one interpreter may use. docs/code-mode.md states each.
namespace rowtalk::sandbox {

inline constexpr uint64_t kMaxMemoryBytes = 2ULL << 30;  ///< Of address space.
inline constexpr uint64_t kMaxFileBytes = 64 << 20;      ///< Also what one block may print.
inline constexpr uint64_t kMaxOpenFiles = 256;
/// Numerical libraries start a thread for each core that they see, and each takes memory.
inline constexpr int kMaxCores = 4;

// These two count all that was ever used: nothing is given back.
inline constexpr uint64_t kMaxDiskBytes = 256 << 20;
inline constexpr uint64_t kMaxThreads = 1000;

}  // namespace rowtalk::sandbox
