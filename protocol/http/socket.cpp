#include "socket.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <memory>

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rowtalk::http {
namespace {

bool must_retry() { return errno == EAGAIN || errno == EINTR; }

void turn_on(int descriptor, int level, int option) {
  const int on = 1;
  ::setsockopt(descriptor, level, option, &on, sizeof on);
}

}  // namespace

Authority Authority::parse(std::string_view text) {
  std::string_view port;
  if (const size_t colon = text.rfind(':'); colon != text.npos && !text.ends_with(']')) {
    port = text.substr(colon + 1);
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return {ascii_lower(text), std::string(port)};
}

std::string Authority::text() const {
  return (host.find(':') == host.npos ? host : '[' + host + ']') + ':' + port;
}

Socket::Socket(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  ::fcntl(descriptor_.get(), F_SETFD, FD_CLOEXEC);
}

Socket Socket::listen(const Authority& address) {
  const auto refuse = [&](std::string_view why) {
    fail(ErrorKind::invalid, "Cannot listen on {}: {}.", address.text(), why);
  };
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int status = ::getaddrinfo(address.host.c_str(), address.port.c_str(), &wanted, &found);
  if (status != 0) refuse(::gai_strerror(status));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);

  Descriptor descriptor(::socket(found->ai_family, SOCK_STREAM, 0));
  if (descriptor.get() < 0) refuse(last_system_error());
  turn_on(descriptor.get(), SOL_SOCKET, SO_REUSEADDR);
  if (::bind(descriptor.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      ::listen(descriptor.get(), SOMAXCONN) != 0) {
    refuse(last_system_error());
  }
  ::fcntl(descriptor.get(), F_SETFL, O_NONBLOCK);
  return Socket(std::move(descriptor));
}

std::optional<Socket> Socket::accept() const {
  Descriptor accepted(::accept(descriptor(), nullptr, nullptr));
  if (accepted.get() < 0) return std::nullopt;
  ::fcntl(accepted.get(), F_SETFL, 0);  // On BSD it inherits O_NONBLOCK.
  turn_on(accepted.get(), IPPROTO_TCP, TCP_NODELAY);
  return Socket(std::move(accepted));
}

Authority Socket::local_address() const {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getsockname(descriptor(), address, &size);
  ::getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  // How an IPv6 socket spells the address at which an IPv4 client reached it.
  constexpr std::string_view kMapped = "::ffff:";
  const std::string_view name = host.data();
  return {std::string(name.substr(name.starts_with(kMapped) ? kMapped.size() : 0)), port.data()};
}

std::optional<size_t> Socket::read(std::span<char> into, Seconds patience) {
  // Unlike `poll`, this costs the usual request no system call.
  if (std::exchange(read_patience_, patience) != patience) {
    constexpr int kMillion = 1'000'000;
    const int64_t micros = std::max<int64_t>(std::llround(patience.count() * kMillion), 1);
    const timeval limit{micros / kMillion, static_cast<suseconds_t>(micros % kMillion)};
    ::setsockopt(descriptor(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  }
  ssize_t count = 0;
  do {
    count = ::recv(descriptor(), into.data(), into.size(), 0);
  } while (count < 0 && errno == EINTR);
  if (count < 0 && errno == EAGAIN) return std::nullopt;
  return std::max<ssize_t>(count, 0);
}

size_t Socket::write(std::span<iovec> pieces, Seconds patience) const {
  msghdr message{};
  message.msg_iov = pieces.data();
  message.msg_iovlen = pieces.size();
  ssize_t count = 0;
  do {
    count = ::sendmsg(descriptor(), &message, MSG_DONTWAIT);
  } while (count < 0 && must_retry() && has_room(patience));
  return std::max<ssize_t>(count, 0);
}

bool Socket::peer_has_closed() const {
  char next = 0;
  const ssize_t count = ::recv(descriptor(), &next, 1, MSG_PEEK | MSG_DONTWAIT);
  return count == 0 || (count < 0 && !must_retry());
}

void Socket::shut_down(int direction) const { ::shutdown(descriptor(), direction); }

bool Socket::has_room(Seconds patience) const {
  pollfd watched{.fd = descriptor(), .events = POLLOUT};
  const int milliseconds = static_cast<int>(std::max(patience.count(), 0.0) * 1000);
  int ready = 0;
  do {
    ready = ::poll(&watched, 1, milliseconds);
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

}  // namespace rowtalk::http
