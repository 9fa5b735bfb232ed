#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/child.hpp"

namespace rowtalk::test {

/// The test program's own PostgreSQL, on a socket in a private folder. It starts when first asked
/// for, and goes when the program ends.
///
/// Its accounts are `app`, an ordinary one, and `super`. Neither has a password; any other needs
/// one.
class Cluster {
 public:
  static Cluster& get();
  ~Cluster();

  const std::filesystem::path& folder() const { return folder_.path(); }

  /// `user` may have ":password" after it.
  std::string url(const std::string& user, const std::string& database) const;

  /// Through a PgBouncer in transaction mode, which gives its server connections out in turn.
  std::string pooled_url(const std::string& user, const std::string& database);

  /// Through another, which takes `app` on loopback over TLS, and sends the longest records.
  /// Its certificate and key, `tls.crt` and `tls.key` in the folder, also serve a client.
  std::string tls_url(const std::string& database);

  /// Of a new read replica, in place of any earlier one. It has all that has been committed.
  std::string replica_url(const std::string& user, const std::string& database);

  /// Ends every connection. With `crash`, as a power cut would.
  void stop(bool crash = false);
  void start();

  /// One of PostgreSQL's programs, such as "pg_dump": from the folder in ROWTALK_POSTGRES_BIN, or
  /// else the newest that is installed.
  static std::string program(const std::string& name);

 private:
  Cluster();

  std::string url_at(int port, const std::string& user, const std::string& database) const;
  Command unprivileged(std::vector<std::string> arguments) const;
  void serve(std::optional<Child>& server, const std::string& data, int port);
  void pool(std::optional<Child>& pooler, int port, const std::string& settings);
  void await(const Child& server, int port) const;

  TemporaryFolder folder_;
  std::optional<Child> primary_;
  std::optional<Child> replica_;
  std::optional<Child> pooler_;
  std::optional<Child> tls_pooler_;
  int tls_port_ = 0;
};

}  // namespace rowtalk::test
