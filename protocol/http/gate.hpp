#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "body_budget.hpp"
#include "http/serve.hpp"
#include "legacy_sessions.hpp"
#include "message.hpp"
#include "socket.hpp"

namespace rowtalk::http {

/// Allows a steady number of requests a second, and a second's worth at once. Thread-safe.
class RateLimit {
 public:
  explicit RateLimit(double rate) : rate_(rate), allowance_(rate) {}

  /// Counts one request, or throws a Refusal.
  void take();

 private:
  const double rate_;
  std::mutex mutex_;
  double allowance_;
  std::chrono::steady_clock::time_point updated_;
};

/// All that belongs to one token.
struct Account {
  Account(Access given, double max_rate) : access(std::move(given)), rate(max_rate) {}

  const Access access;
  RateLimit rate;
  BodyBudget bodies;
  LegacySessions sessions;
};

/// Decides from its headers alone whether a request may come in, so that no body is read from a
/// stranger. Thread-safe.
class Gate {
 public:
  /// `own_host` is the name that the server listens on. Throws `invalid` for a bad public host.
  Gate(const Options& options, const std::string& own_host);

  /// Not thread-safe: call it before the first request.
  void let_in(Access access, double max_rate);

  /// The account of a request that arrived at the address `local`. Throws a Refusal.
  Account& admit(const Head& head, const Authority& local);

  std::deque<Account>& accounts() { return accounts_; }

 private:
  void check_site(const Head& head, const Authority& local) const;
  Account& authenticate(std::string_view authorization);

  std::vector<std::string> own_hosts_;
  std::vector<std::string> public_hosts_;
  std::deque<Account> accounts_;
};

}  // namespace rowtalk::http
