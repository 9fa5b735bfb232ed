#include "error_pipe.hpp"

#include <array>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.hpp"

namespace rowtalk::servers {
namespace {

constexpr size_t kKeptBytes = 64 << 10;
constexpr int kPollMilliseconds = 50;

}  // namespace

ErrorPipe::ErrorPipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) {
    fail(ErrorKind::failed, "Cannot create a pipe: {}.", last_system_error());
  }
  reading_end_ = Descriptor(ends[0]);
  writing_end_ = Descriptor(ends[1]);
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
  thread_ = std::thread([this] {
    for (pollfd watched{reading_end_.get(), POLLIN, 0}; !stopping_.requested();) {
      ::poll(&watched, 1, kPollMilliseconds);
      if (!drain()) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));  // A flood gets no whole core.
    }
  });
}

ErrorPipe::~ErrorPipe() {
  stopping_.request();
  thread_.join();
}

bool ErrorPipe::drain() {
  const std::scoped_lock lock(mutex_);
  std::array<char, kKeptBytes> block;
  // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the descriptor does not block.
  const ssize_t count = ::read(reading_end_.get(), block.data(), block.size());
  if (count > 0) text_.append(block.data(), static_cast<size_t>(count));
  if (text_.size() > kKeptBytes) text_.erase(0, text_.size() - kKeptBytes);
  return count != 0;
}

std::string ErrorPipe::take() {
  drain();
  const std::scoped_lock lock(mutex_);
  return std::exchange(text_, {});
}

}  // namespace rowtalk::servers
