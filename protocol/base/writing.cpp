#include "base/writing.hpp"

#include <cerrno>

#include <poll.h>
#include <unistd.h>

namespace rowtalk {

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    if (const ssize_t count = ::write(fd, bytes.data(), bytes.size()); count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EAGAIN || errno == EINTR) {
      pollfd writable{fd, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace rowtalk
