#pragma once

#include <atomic>
#include <chrono>

namespace rowtalk {

/// A request to stop work. Any thread, or a signal handler, may make it.
class Cancellation {
 public:
  Cancellation() = default;

  /// Also counts as requested once `parent` is. The parent must outlive this.
  explicit Cancellation(const Cancellation* parent) : parent_(parent) {}

  void request() { requested_ = true; }
  void reset() { requested_ = false; }
  bool requested() const { return requested_ || (parent_ != nullptr && parent_->requested()); }

 private:
  std::atomic<bool> requested_ = false;
  const Cancellation* parent_ = nullptr;
};

using Seconds = std::chrono::duration<double>;

/// When work must stop: after a time limit, or earlier if it is cancelled.
class Deadline {
 public:
  /// Starts the clock. `cancellation` must outlive the deadline.
  explicit Deadline(Seconds limit, const Cancellation* cancellation = nullptr)
      : limit_(limit), cancellation_(cancellation) {}

  static Deadline never(const Cancellation* cancellation = nullptr) {
    return Deadline(Seconds::max(), cancellation);
  }

  bool can_pass() const { return limit_ != Seconds::max() || cancellation_ != nullptr; }
  bool cancelled() const { return cancellation_ != nullptr && cancellation_->requested(); }
  bool passed() const { return cancelled() || remaining().count() <= 0; }
  Seconds remaining() const { return limit_ - (std::chrono::steady_clock::now() - start_); }

  /// Throws an Error if the deadline has passed: `timeout`, or `failed` when cancelled.
  void check() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Seconds limit_;
  const Cancellation* cancellation_;
};

}  // namespace rowtalk
