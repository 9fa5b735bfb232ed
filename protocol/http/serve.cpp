#include "http/serve.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <list>
#include <thread>

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "endpoint.hpp"

namespace rowtalk::http {
namespace {

using Clock = std::chrono::steady_clock;

/// How often running requests are looked in on.
constexpr std::chrono::milliseconds kTick(50);

/// At a stop: the time for calls to finish, and then for clients to read that theirs did not.
constexpr Seconds kGrace(2);

std::array<int, 2> stop_pipe;

void request_stop(int /*signal*/) {
  [[maybe_unused]] const ssize_t written = ::write(stop_pipe[1], "", 1);
}

Authority listening_address(std::string_view text) {
  text = trim(text);
  Authority address =
      text.find(':') == text.npos ? Authority{"", std::string(text)} : Authority::parse(text);
  uint16_t port = 0;
  const char* end = address.port.data() + address.port.size();
  if (const auto read = std::from_chars(address.port.data(), end, port);
      read.ec != std::errc() || read.ptr != end) {
    fail(ErrorKind::invalid, "Cannot listen on \"{}\": give [HOST:]PORT, with a port up to 65535.",
         text);
  }
  if (address.host.empty()) address.host = "127.0.0.1";
  return address;
}

/// One connection, and the thread that serves it.
///
/// A call may block for long, on the database, a person or a slow reader, so it needs a thread
/// whatever reads the socket. With the reading on that same thread, no request pays for a
/// hand-over.
class Client {
 public:
  Client(Socket socket, Seconds patience, Gate& gate, const Cancellation& shutdown)
      : connection_(std::move(socket), patience, shutdown),
        thread_(&Client::run, this, std::ref(gate), std::cref(shutdown)) {}

  ~Client() {
    connection_.socket().shut_down(SHUT_RDWR);
    thread_.join();
  }

  bool finished() const { return state_ == State::finished; }

  void tend() {
    if (state_ == State::in_request) connection_.tend();
  }

  /// Least for the one to dismiss first: a stranger before a token's holder, then the longest idle.
  auto claim() const {
    return std::tuple(state_ == State::in_request, known_.load(), idle_since_.load());
  }

  /// Closes the connection unless a request is running. Says whether it did.
  bool dismiss() {
    State expected = State::idle;
    if (!state_.compare_exchange_strong(expected, State::dismissed)) {
      return expected != State::in_request;
    }
    connection_.socket().shut_down(SHUT_RDWR);
    return true;
  }

 private:
  /// A connection is idle until the gate has admitted a request on it.
  enum class State { idle, in_request, dismissed, finished };

  void run(Gate& gate, const Cancellation& shutdown) {
#ifdef SCHED_BATCH
    // A request that arrives then does not interrupt one that is running and may hold a lock.
    const sched_param no_priority{};
    ::sched_setscheduler(0, SCHED_BATCH, &no_priority);
#endif
    try {
      const Authority local = connection_.socket().local_address();
      while (const auto head = connection_.read_head()) {
        Account& account = gate.admit(*head, local);
        if (State idle = State::idle; !state_.compare_exchange_strong(idle, State::in_request))
          break;
        known_ = true;
        connection_.respond(answer(*head, account, connection_, shutdown));
        idle_since_ = Clock::now();
        state_ = State::idle;
      }
    } catch (const Refusal& refusal) {
      log::debug(fmt::format("Refused a request: {}", refusal.what()));
      connection_.refuse(refusal);
    } catch (const std::exception& error) {
      log::warn(fmt::format("Dropped a connection: {}", error.what()));
    }
    connection_.socket().shut_down(SHUT_RDWR);
    state_ = State::finished;
  }

  Connection connection_;
  std::atomic<State> state_ = State::idle;
  std::atomic<bool> known_ = false;
  std::atomic<Clock::time_point> idle_since_ = Clock::now();
  std::thread thread_;
};

/// Accepts connections and watches over them.
class Listener {
 public:
  Listener(const Options& options, const Authority& address)
      : options_(options), gate_(options, address.host), socket_(Socket::listen(address)) {}

  std::string url() const { return "http://" + socket_->local_address().text() + "/mcp"; }

  void let_in(Access access) { gate_.let_in(std::move(access), options_.max_rate); }

  void run() {
    std::array<pollfd, 2> watched = {{{stop_pipe[0], POLLIN}, {socket_->descriptor(), POLLIN}}};
    for (Deadline tick(kTick); watched[0].revents == 0;) {
      const int wait = clients_.empty() ? -1 : static_cast<int>(kTick.count());
      if (::poll(watched.data(), watched.size(), wait) > 0 && watched[1].revents != 0) accept();
      if (!tick.passed()) continue;
      tick = Deadline(kTick);
      tend();
    }
  }

  void stop() {
    socket_.reset();
    for (Account& account : gate_.accounts()) account.sessions.close_input();
    wait_for_requests();
    shutdown_.request();
    wait_for_requests();
    clients_.clear();
  }

 private:
  void accept() {
    std::optional<Socket> socket = socket_->accept();
    if (!socket) {
      // Out of descriptors, the connection stays in the queue, and polling would spin.
      if (errno == EMFILE && !make_room()) std::this_thread::sleep_for(kTick);
      return;
    }
    if (clients_.size() >= options_.max_connections && !make_room()) {
      turn_away(std::move(*socket));
      return;
    }
    try {
      clients_.emplace_back(std::move(*socket), Seconds(options_.client_timeout), gate_, shutdown_);
    } catch (const std::system_error& error) {
      log::warn(fmt::format("Dropped a connection, for want of a thread: {}", error.what()));
    }
  }

  /// So that connections which do nothing cannot keep others out.
  bool make_room() {
    if (clients_.remove_if(std::mem_fn(&Client::finished)) > 0) return true;
    const auto weakest = std::ranges::min_element(clients_, {}, &Client::claim);
    if (weakest == clients_.end() || !weakest->dismiss()) return false;
    clients_.erase(weakest);
    return true;
  }

  void turn_away(Socket socket) const {
    const Refusal refusal(
        503, fmt::format("All {} connections of this server are busy.", options_.max_connections),
        {{"Retry-After", "1"}});
    log::debug(refusal.what());
    Connection(std::move(socket), Seconds(0), shutdown_).refuse(refusal);
  }

  void tend() {
    clients_.remove_if(std::mem_fn(&Client::finished));
    for (Client& client : clients_) client.tend();
  }

  void wait_for_requests() {
    for (const Deadline deadline(kGrace); !clients_.empty() && !deadline.passed();) {
      clients_.remove_if(std::mem_fn(&Client::dismiss));
      std::this_thread::sleep_for(kTick / 5);
    }
  }

  const Options& options_;
  Gate gate_;
  std::optional<Socket> socket_;
  Cancellation shutdown_;
  std::list<Client> clients_;
};

}  // namespace

void serve(const Options& options, const Open& open) {
  Listener listener(options, listening_address(options.address));
  if (::pipe(stop_pipe.data()) != 0) {
    fail(ErrorKind::failed, "Cannot serve HTTP: {}.", last_system_error());
  }
  std::signal(SIGPIPE, SIG_IGN);
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, request_stop);
  const bool under_nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  if (!under_nohup) std::signal(SIGHUP, request_stop);
  for (Access& access : open(listener.url())) listener.let_in(std::move(access));
  listener.run();
  ::alarm(10);  // Ends the process if a call does not heed its cancellation.
  listener.stop();
  ::alarm(0);
}

}  // namespace rowtalk::http
