#include "stdio/lines.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <thread>
#include <utility>

#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

namespace rowtalk::stdio {
namespace {

constexpr size_t kBlockBytes = 1 << 16;
constexpr size_t kKeptEnd = 256;
constexpr auto kBrief = std::chrono::microseconds(200);

void wait_for(int fd, short event, const Deadline& deadline) {
  for (pollfd watched{fd, event, 0}; watched.revents == 0;) {
    deadline.check();
    // Cancellation is only a flag, so look at it now and then.
    const double milliseconds = std::clamp(deadline.remaining().count() * 1000, 0.0, 50.0);
    ::poll(&watched, 1, deadline.can_pass() ? static_cast<int>(std::ceil(milliseconds)) : -1);
  }
}

/// To sleep and be woken takes as long as to answer a small request. So while the other side is a
/// program in a tight loop, stay awake for its next line. A person or a model is never that quick.
void watch_briefly(int fd) {
  const Deadline deadline(kBrief);
  for (pollfd watched{fd, POLLIN, 0}; ::poll(&watched, 1, 0) == 0 && !deadline.passed();) {
    std::this_thread::yield();
  }
}

bool should_retry() { return errno == EINTR || errno == EAGAIN; }

}  // namespace

LineReader::Result LineReader::next(const Deadline& deadline) {
  size_t end = 0;
  while ((end = buffer_.find('\n', scanned_)) == std::string::npos) {
    buffer_.erase(0, start_);
    skipping_ = skipping_ || buffer_.size() > max_line_bytes_;
    if (skipping_ && buffer_.size() > 2 * kKeptEnd)
      buffer_.erase(kKeptEnd, buffer_.size() - (2 * kKeptEnd));
    if (buffer_.size() <= 2 * kKeptEnd && buffer_.capacity() > 16 * kBlockBytes)
      buffer_.shrink_to_fit();
    start_ = 0;
    scanned_ = buffer_.size();
    if (fill(deadline)) continue;
    if (buffer_.empty()) return {Status::closed};
    buffer_ += '\n';
  }
  const std::string_view line(buffer_.data() + start_, end - start_);
  start_ = scanned_ = end + 1;
  const bool too_long = std::exchange(skipping_, false) || line.size() > max_line_bytes_;
  return {too_long ? Status::too_long : Status::line, line};
}

bool LineReader::wait_for_input(Seconds timeout) const {
  pollfd watched{fd_, POLLIN, 0};
  return buffer_.find('\n', scanned_) != std::string::npos ||
         ::poll(&watched, 1, static_cast<int>(std::max(timeout.count() * 1000, 0.0))) > 0;
}

bool LineReader::fill(const Deadline& deadline) {
  std::array<char, kBlockBytes> block;
  const auto start = std::chrono::steady_clock::now();
  if (busy_) watch_briefly(fd_);
  // With nothing else to wait for, the read itself can wait, which wakes sooner than a poll.
  for (bool must_poll = deadline.can_pass();; must_poll = true) {
    if (must_poll) wait_for(fd_, POLLIN, deadline);
    const ssize_t count = ::read(fd_, block.data(), block.size());
    if (count < 0 && should_retry()) continue;
    busy_ = std::chrono::steady_clock::now() - start < kBrief;
    if (count > 0) buffer_.append(block.data(), static_cast<size_t>(count));
    return count > 0;
  }
}

bool write_line(int fd, std::string_view line, const Deadline& deadline) {
  char line_end = '\n';
  while (true) {
    const std::array<iovec, 2> parts = {iovec{const_cast<char*>(line.data()), line.size()},
                                        iovec{&line_end, 1}};
    const ssize_t count = ::writev(fd, parts.data(), parts.size());
    if (count > std::ssize(line)) return true;
    if (count >= 0) {
      line.remove_prefix(static_cast<size_t>(count));
    } else if (should_retry()) {
      wait_for(fd, POLLOUT, deadline);
    } else {
      return false;
    }
  }
}

}  // namespace rowtalk::stdio
