#include "link.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <map>
#include <optional>
#include <sstream>
#include <thread>

#include "base/address.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "libpq.hpp"

namespace rowtalk::postgres {
namespace {

using Options = std::map<std::string, std::string>;

/// Runs `work` on a thread of its own, which is left to finish alone if the deadline passes.
template <typename Work>
auto run_aside(Work work, const Deadline& deadline) -> std::optional<decltype(work())> {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto outcome = task.get_future();
  std::thread worker(std::move(task));
  while (outcome.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (!deadline.passed()) continue;
    worker.detach();
    return std::nullopt;
  }
  // OpenSSL tidies up as a thread ends, which must not race with the process's exit.
  worker.join();
  return outcome.get();
}

/// Frees `list`.
Options without_passwords(PQconninfoOption* list) {
  Options options;
  for (const PQconninfoOption* each = list; each != nullptr && each->keyword != nullptr; ++each) {
    const bool is_secret = is_secret_parameter(each->keyword);
    if (each->val != nullptr && *each->val != '\0' && !is_secret)
      options[each->keyword] = each->val;
  }
  pq().PQconninfoFree(list);
  return options;
}

/// libpq would take part of a password with a bare "@" or "/" for a host, and quote it in an error.
void check_spelling(const std::string& url) {
  char* complaint = nullptr;
  PQconninfoOption* shown = pq().PQconninfoParse(without_password(url).c_str(), &complaint);
  if (shown == nullptr) {
    const std::string cause(trim(complaint == nullptr ? "out of memory" : complaint));
    pq().PQfreemem(complaint);
    fail(ErrorKind::invalid, "The PostgreSQL URL cannot be read: {}.", cause);
  }
  const Options expected = without_passwords(shown);
  PQconninfoOption* whole = pq().PQconninfoParse(url.c_str(), nullptr);
  if (whole != nullptr && without_passwords(whole) == expected) return;
  fail(ErrorKind::invalid,
       "The password in the PostgreSQL URL must be percent-encoded: write @ as %40, / as %2F, & as "
       "%26 and % as %25. Or leave it out, and keep it in ~/.pgpass. If it is sound, check the "
       "names of the parameters after it.");
}

std::string usual_spelling(const std::string& host) {
  if (host.starts_with('/')) {
    std::error_code error;
    const std::filesystem::path folder = std::filesystem::canonical(host, error);
    return percent_encode(error ? host : folder.string());
  }
  const std::string name = ascii_lower(host);
  if (name == "127.0.0.1" || name == "::1") return "localhost";
  return name.find(':') == std::string::npos ? name : '[' + name + ']';
}

}  // namespace

void LinkCloser::operator()(pg_conn* link) const { pq().PQfinish(link); }

Link connect(const std::string& url, const Deadline& deadline) {
  check_spelling(url);
  // The non-blocking way to connect ignores connect_timeout, and so never tries a second host.
  std::optional<Link> link = run_aside(
      [url] {
        // The URL overrides what stands before it. A null value is skipped.
        constexpr std::array<const char*, 7> kKeys = {"fallback_application_name",
                                                      "connect_timeout",
                                                      "keepalives_idle",
                                                      "keepalives_interval",
                                                      "dbname",
                                                      "client_encoding",
                                                      nullptr};
        const char* timeout = std::getenv("PGCONNECT_TIMEOUT") == nullptr ? "10" : nullptr;
        const std::array<const char*, 7> values = {"rowtalk", timeout,     "60",
                                                   "10",      url.c_str(), "UTF8"};
        return Link(pq().PQconnectdbParams(kKeys.data(), values.data(), 1));
      },
      deadline);
  if (!link) deadline.check();
  if (!link || pq().PQstatus(link->get()) != CONNECTION_OK) {
    const std::string cause = link ? complaint_of(link->get()) : "no answer.";
    fail(ErrorKind::failed, "Cannot connect to {}: {}{}", without_password(url), cause,
         cause.find("could not load private key") == std::string::npos
             ? ""
             : ". If it has a passphrase, give that as sslpassword, in the URL or a service file.");
  }
  pq().PQsetNoticeProcessor(link->get(), [](void*, const char*) {}, nullptr);
  // Only the fields of an error are used, and its text would be two more copies of them.
  pq().PQsetErrorVerbosity(link->get(), PQERRORS_SQLSTATE);
  pq().PQsetnonblocking(link->get(), 1);
  return std::move(*link);
}

std::string location_of(pg_conn* link) {
  Options options = without_passwords(pq().PQconninfo(link));
  // Of several hosts all are named, so that a failover keeps the journal.
  const bool has_several = options["host"].find(',') != std::string::npos;
  std::istringstream hosts(has_several ? options["host"] : pq().PQhost(link));
  std::istringstream ports(options["port"]);
  std::vector<std::string> places;
  std::string port;
  for (std::string host; std::getline(hosts, host, ',');) {
    if (std::string next; std::getline(ports, next, ',')) port = next;
    places.push_back(usual_spelling(host) + ':' + (port.empty() ? "5432" : port));
  }
  std::ranges::sort(places);
  return fmt::format("postgresql://{}/{}", join(places, ","), percent_encode(pq().PQdb(link)));
}

bool request_cancel(pg_conn* link, const Deadline& deadline) {
  if (pq().PQcancelCreate != nullptr) {  // Unlike the older way, it is encrypted as the link is.
    const std::shared_ptr<pg_cancel_conn> request(pq().PQcancelCreate(link), pq().PQcancelFinish);
    return run_aside([request] { return pq().PQcancelBlocking(request.get()) == 1; }, deadline)
        .value_or(false);
  }
  const std::shared_ptr<PGcancel> request(pq().PQgetCancel(link), pq().PQfreeCancel);
  const auto send = [request] {
    std::array<char, 256> ignored{};
    return pq().PQcancel(request.get(), ignored.data(), ignored.size()) == 1;
  };
  return run_aside(send, deadline).value_or(false);
}

std::string complaint_of(pg_conn* link) {
  std::istringstream text(pq().PQerrorMessage(link));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.emplace_back(trim(line));
  return printable(join(lines, " "));
}

}  // namespace rowtalk::postgres
