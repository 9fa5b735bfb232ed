#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "mcp/server.hpp"

namespace rowtalk::mcp {

/// Where a task waits for a legacy client to answer an `elicitation/create` request. Thread-safe.
class AnswerSlots {
 public:
  /// Reserves the id for a new request.
  int64_t open() {
    const std::scoped_lock lock(mutex_);
    slots_[++last_id_];
    return last_id_;
  }

  /// Ignores an id that nobody waits for.
  void deliver(int64_t id, Answer answer) {
    const std::scoped_lock lock(mutex_);
    if (const auto slot = slots_.find(id); slot != slots_.end() && !slot->second) {
      slot->second = answer;
    }
    changed_.notify_all();
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  /// Waits for the answer and frees the slot. Nothing if the deadline passes, input closes or
  /// the question is `lost` first.
  std::optional<Answer> wait(int64_t id, const Deadline& deadline, const Cancellation& lost) {
    std::unique_lock lock(mutex_);
    // Cancellation may come from a signal handler, which cannot notify.
    while (!slots_[id] && !closed_ && !deadline.passed() && !lost.requested()) {
      changed_.wait_for(lock, std::chrono::milliseconds(20));
    }
    return slots_.extract(id).mapped();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<int64_t, std::optional<Answer>> slots_;
  int64_t last_id_ = 0;
  bool closed_ = false;
};

}  // namespace rowtalk::mcp
