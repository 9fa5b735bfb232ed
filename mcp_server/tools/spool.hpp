#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>

#include "base/deadline.hpp"
#include "base/files.hpp"

namespace rowtalk {

/// A queue of messages in a nameless, owner-only file, and a thread that sends them in order. With
/// it, a query runs to its end and lets go of the database however slowly its rows are read.
class Spool {
 public:
  /// Past this much, `push` waits for the reader to catch up.
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  using Send = std::function<void(std::string_view message)>;

  Spool(const std::filesystem::path& folder, Send send);

  /// Drops what has not been sent.
  ~Spool();

  /// Throws if the disk is full, what `send` threw, or what Deadline::check throws.
  void push(std::string_view message, const Deadline& deadline);

  /// Waits until all is sent. Throws as `push` does.
  void drain(const Deadline& deadline);

 private:
  struct Extent {
    size_t start;
    size_t size;
  };

  void send_all();

  std::filesystem::path folder_;
  Descriptor file_;
  Send send_;
  size_t end_ = 0;  ///< Of what is in the file. Only `push` touches this.

  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable changed_;
  std::deque<Extent> unsent_;  ///< The first stays until it has been sent.
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread sender_;
};

}  // namespace rowtalk
