#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <sys/uio.h>

#include "base/deadline.hpp"
#include "base/files.hpp"

namespace rowtalk::http {

/// `HOST:PORT`, where either may be missing. The host is in lower case and has no brackets.
struct Authority {
  std::string host;
  std::string port;

  static Authority parse(std::string_view text);
  std::string text() const;
};

/// A TCP socket whose every wait has a limit, which Asio's blocking calls cannot have.
class Socket {
 public:
  /// Throws an `invalid` Error that says why it cannot.
  static Socket listen(const Authority& address);

  /// Does not wait. Nothing if no connection can be taken now.
  std::optional<Socket> accept() const;

  int descriptor() const { return descriptor_.get(); }
  Authority local_address() const;

  /// The number of bytes read: 0 at the end of input, and nothing if none came in time.
  std::optional<size_t> read(std::span<char> into, Seconds patience);

  /// The number of bytes written: 0 if the peer has gone, or made no room in time.
  size_t write(std::span<iovec> pieces, Seconds patience) const;

  bool has_room(Seconds patience = Seconds(0)) const;

  /// Does not wait.
  bool peer_has_closed() const;

  /// Ends SHUT_RD, SHUT_WR or SHUT_RDWR, and wakes a thread that is waiting on it.
  void shut_down(int direction) const;

 private:
  explicit Socket(Descriptor descriptor);

  Descriptor descriptor_;
  Seconds read_patience_ = Seconds::max();
};

}  // namespace rowtalk::http
