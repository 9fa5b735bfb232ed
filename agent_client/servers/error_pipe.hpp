#pragma once

#include <mutex>
#include <string>
#include <thread>

#include "base/deadline.hpp"
#include "base/files.hpp"

namespace rowtalk::servers {

/// A child's stderr. A thread keeps it from filling, and only its end is kept, so a child that
/// floods it neither blocks nor uses up memory or disk.
class ErrorPipe {
 public:
  ErrorPipe();
  ~ErrorPipe();

  /// For the child. Close it once the child has started.
  Descriptor take_writing_end() { return std::move(writing_end_); }

  /// What has been written since the last call, or the last 64 KiB of that.
  std::string take();

 private:
  /// False once nobody can write any more.
  bool drain();

  Descriptor reading_end_;
  Descriptor writing_end_;
  std::mutex mutex_;
  std::string text_;
  Cancellation stopping_;
  std::thread thread_;
};

}  // namespace rowtalk::servers
