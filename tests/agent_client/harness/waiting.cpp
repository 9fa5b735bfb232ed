#include "harness/waiting.hpp"

#include <array>
#include <thread>

#include <poll.h>
#include <unistd.h>

namespace rowtalk::test {

bool wait_to_read(int fd, const Deadline& deadline) {
  for (pollfd watched{fd, POLLIN, 0}; !deadline.passed();) {
    if (::poll(&watched, 1, 5) > 0) return true;
  }
  return false;
}

bool read_more(int fd, std::string& bytes, const Deadline& deadline) {
  std::array<char, 1 << 16> block;
  const ssize_t count = wait_to_read(fd, deadline) ? ::read(fd, block.data(), block.size()) : 0;
  if (count > 0) bytes.append(block.data(), static_cast<size_t>(count));
  return count > 0;
}

void wait_until(const std::function<bool()>& condition) {
  for (const Deadline deadline(Seconds(60)); !condition(); deadline.check()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace rowtalk::test
