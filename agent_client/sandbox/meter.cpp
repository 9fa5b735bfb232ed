#include "meter.hpp"

#include <algorithm>
#include <cerrno>

#include <linux/seccomp.h>
#include <poll.h>
#include <seccomp.h>
#include <sys/ioctl.h>

#include "limits.hpp"

namespace rowtalk::sandbox {
namespace {

// Names cost more than they take up, which keeps their number and a folder's depth small.
constexpr uint64_t kFileCost = 64 << 10;
constexpr uint64_t kFolderCost = 1 << 20;
constexpr uint64_t kBlockBytes = 4096;

/// The most disk that a call can take.
uint64_t cost_of(const seccomp_data& call) {
  if (call.nr == SCMP_SYS(write) || call.nr == SCMP_SYS(pwrite64)) {
    // It may begin and end in the middle of a block.
    return std::min<uint64_t>(call.args[2], kMaxFileBytes) + (2 * kBlockBytes);
  }
  return call.nr == SCMP_SYS(mkdir) || call.nr == SCMP_SYS(mkdirat) ? kFolderCost : kFileCost;
}

bool spend(uint64_t& left, uint64_t cost) {
  if (cost > left) return false;
  left -= cost;
  return true;
}

void serve(const Descriptor& listener) {
  uint64_t disk = kMaxDiskBytes;
  uint64_t threads = kMaxThreads;
  for (pollfd watched{listener.get(), POLLIN, 0}; (watched.revents & ~POLLIN) == 0;) {
    seccomp_notif held{};
    // Receiving fails if a signal has just interrupted the call, which is then made again.
    if (::poll(&watched, 1, -1) != 1 || watched.revents != POLLIN ||
        ::ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_RECV, &held) != 0) {
      continue;
    }
    const bool is_thread = held.data.nr == SCMP_SYS(clone);
    seccomp_notif_resp verdict{.id = held.id};
    if (is_thread ? spend(threads, 1) : spend(disk, cost_of(held.data))) {
      verdict.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    } else {
      verdict.error = is_thread ? -EAGAIN : -EDQUOT;
    }
    ::ioctl(listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &verdict);
  }
}

}  // namespace

Meter::Meter(Descriptor listener) : thread_(serve, std::move(listener)) {}

}  // namespace rowtalk::sandbox
