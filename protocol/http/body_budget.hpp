#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/deadline.hpp"
#include "message.hpp"

namespace rowtalk::http {

/// Bounds the bytes of large requests that are in hand at once, each of which takes many times its
/// size once parsed. Thread-safe.
class BodyBudget {
 public:
  /// Smaller bodies need no share.
  static constexpr size_t kLargeBytes = 64 << 10;
  static constexpr size_t kMaxBytes = 2 * kMaxBodyBytes;

  /// Goes back to the budget when destroyed.
  using Share = std::shared_ptr<void>;

  /// Waits for room. Throws a Refusal if `deadline` passes first.
  Share take(size_t bytes, const Deadline& deadline);

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  size_t taken_ = 0;
};

}  // namespace rowtalk::http
