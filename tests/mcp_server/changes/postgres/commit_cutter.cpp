#include "commit_cutter.hpp"

#include <array>

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/address.hpp"
#include "base/error.hpp"
#include "harness/waiting.hpp"
#include "postgres_support/cluster.hpp"

namespace rowtalk::test {
namespace {

/// A socket that `attach` has bound or connected to PostgreSQL's name in `folder`.
Descriptor socket_in(const std::filesystem::path& folder, decltype(::connect)& attach) {
  sockaddr_un address{AF_UNIX};
  (folder / ".s.PGSQL.5432").string().copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (attach(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    fail(ErrorKind::failed, "{}", last_system_error());
  }
  return socket;
}

}  // namespace

CommitCutter::CommitCutter() : listener_(socket_in(folder_.path(), ::bind)) {
  ::listen(listener_.get(), 8);
  thread_ = std::thread([this] {
    while (wait_to_read(listener_.get(), Deadline::never(&stopping_))) {
      relay(Descriptor(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)).get());
    }
  });
}

CommitCutter::~CommitCutter() {
  stopping_.request();
  thread_.join();
}

std::string CommitCutter::url(const std::string& database) const {
  return fmt::format("postgresql://app@{}:5432/{}", percent_encode(folder_.path().string()),
                     database);
}

void CommitCutter::relay(int client) {
  const Descriptor server = socket_in(Cluster::get().folder(), ::connect);
  const Deadline deadline = Deadline::never(&stopping_);
  std::array<pollfd, 2> ends = {{{client, POLLIN}, {server.get(), POLLIN}}};
  while (!stopping_.requested()) {
    if (::poll(ends.data(), ends.size(), 20) <= 0) continue;
    const size_t from = ends[0].revents != 0 ? 0 : 1;
    std::string bytes;
    if (!read_more(ends[from].fd, bytes, deadline)) return;
    const bool commits =
        from == 0 && bytes.starts_with('Q') && bytes.find("COMMIT") != std::string::npos;
    const Cut cut = commits ? cut_.exchange(Cut::never) : Cut::never;
    if (cut == Cut::before_commit) return;
    ::send(ends[1 - from].fd, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (cut == Cut::after_commit) return void(wait_to_read(server.get(), deadline));
  }
}

}  // namespace rowtalk::test
