#include "gate.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rowtalk::http {
namespace {

/// Takes a time that depends on the length of `given` alone.
bool is_same_secret(std::string_view given, std::string_view secret) {
  volatile size_t difference = given.size() ^ secret.size();
  for (size_t i = 0; i < given.size(); ++i) {
    difference = difference | static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

bool holds(const std::vector<std::string>& hosts, const std::string& host) {
  return std::ranges::find(hosts, host) != hosts.end();
}

/// Takes a bare `HOST[:PORT]` too.
Authority authority_of(std::string_view url) {
  if (const size_t scheme = url.find("://"); scheme != url.npos) url.remove_prefix(scheme + 3);
  return Authority::parse(url.substr(0, url.find('/')));
}

}  // namespace

void RateLimit::take() {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  const Seconds passed = now - std::exchange(updated_, now);
  allowance_ = std::min(rate_, allowance_ + (passed.count() * rate_));
  if (allowance_ < 1) {
    throw Refusal(429,
                  fmt::format("This token is over its limit of {:g} requests a second.", rate_),
                  {{"Retry-After", "1"}});
  }
  --allowance_;
}

Gate::Gate(const Options& options, const std::string& own_host)
    : own_hosts_{"127.0.0.1", "localhost", "::1", own_host} {
  for (const std::string& name : options.public_hosts) {
    const std::string host = authority_of(trim(name)).host;
    if (host.empty() || host.find_first_of("*, ") != host.npos) {
      fail(ErrorKind::invalid, "\"{}\" is not one host name, such as db.example.com.", name);
    }
    public_hosts_.push_back(host);
  }
}

void Gate::let_in(Access access, double max_rate) {
  if (access.token.empty()) fail(ErrorKind::invalid, "A token may not be empty.");
  accounts_.emplace_back(std::move(access), max_rate);
}

Account& Gate::admit(const Head& head, const Authority& local) {
  check_site(head, local);
  const std::string_view path = std::string_view(head.target).substr(0, head.target.find('?'));
  if (path != "/mcp" && path != "/mcp/") throw Refusal(404, "The only path here is /mcp.");
  Account& account = authenticate(head.authorization);
  account.rate.take();
  return account;
}

void Gate::check_site(const Head& head, const Authority& local) const {
  const auto is_own = [&](const std::string& host) {
    return holds(own_hosts_, host) || host == local.host;
  };
  // Any port will do: a tunnel or a container may have changed it.
  const Authority host = Authority::parse(head.host);
  if (!is_own(host.host) && !holds(public_hosts_, host.host)) {
    throw Refusal(403, fmt::format("This server is not known as \"{}\". If it should be, start it "
                                   "with that name as --public-host.",
                                   abbreviate(host.host, 100)));
  }
  if (head.origin.empty()) return;
  // A page from another port of this machine is another site.
  const Authority origin = authority_of(head.origin);
  if (!holds(public_hosts_, origin.host) && !(is_own(origin.host) && origin.port == host.port)) {
    throw Refusal(403, "Requests from the pages of another site (Origin) are refused.");
  }
}

Account& Gate::authenticate(std::string_view authorization) {
  constexpr std::string_view kScheme = "Bearer ";
  if (!equal_ignoring_ascii_case(authorization.substr(0, kScheme.size()), kScheme)) {
    throw Refusal(401, "Send the header \"Authorization: Bearer TOKEN\".",
                  {{"WWW-Authenticate", "Bearer"}});
  }
  const std::string_view token = trim(authorization.substr(kScheme.size()));
  Account* found = nullptr;
  for (Account& account : accounts_) {
    if (is_same_secret(token, account.access.token)) found = &account;
  }
  if (found == nullptr) {
    throw Refusal(401, "The bearer token is not one of this server's.",
                  {{"WWW-Authenticate", R"(Bearer error="invalid_token")"}});
  }
  return *found;
}

}  // namespace rowtalk::http
