#include "postgres_support/cluster.hpp"

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include <libpq-fe.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/address.hpp"
#include "base/error.hpp"
#include "postgres_support/database.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

// These only name sockets in the folder: nothing listens on the network.
constexpr int kPrimaryPort = 5432;
constexpr int kReplicaPort = 5433;
constexpr int kPoolerPort = 6432;

constexpr uid_t kNobody = 65534;

void run_or_throw(const Command& command) {
  const Finished finished = run(command);
  if (finished.status != 0) fail(ErrorKind::failed, "Cannot set PostgreSQL up: {}", finished.err);
}

int free_port() {
  const Descriptor probe(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  if (::bind(probe.get(), any, size) != 0 || ::getsockname(probe.get(), any, &size) != 0) {
    fail(ErrorKind::failed, "{}", last_system_error());
  }
  return ntohs(address.sin_port);
}

void end(std::optional<Child>& server, int signal) {
  if (!server) return;
  server->signal(signal);
  server->finish();
  server.reset();
}

}  // namespace

Cluster& Cluster::get() {
  static Cluster cluster;
  return cluster;
}

// The path of a socket must be short, and open to another user.
Cluster::Cluster() : folder_("/tmp") {
  if (::geteuid() == 0 && ::chown(folder().c_str(), kNobody, kNobody) != 0) {
    fail(ErrorKind::failed, "{}", last_system_error());
  }
  run_or_throw(unprivileged({program("initdb"), "--no-sync", "--username=super", "--auth=trust",
                             "--encoding=UTF8", "--locale=C", "--wal-segsize=1", "primary"}));
  std::ofstream(folder() / "primary/postgresql.conf", std::ios::app)
      << "listen_addresses = ''\nfsync = off\nfull_page_writes = off\nautovacuum = off\n"
         "shared_buffers = 32MB\ntimezone = 'UTC'\n"
      << "unix_socket_directories = '" << folder().string() << "'\n";
  std::ofstream(folder() / "primary/pg_hba.conf")
      << "local all,replication app,super trust\nlocal all all scram-sha-256\n";
  start();
  PostgresClient(url("super", "postgres")).run("CREATE ROLE app LOGIN");
}

Cluster::~Cluster() {
  try {
    end(pooler_, SIGTERM);
    end(tls_pooler_, SIGTERM);
    end(replica_, SIGQUIT);
    end(primary_, SIGQUIT);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
}

std::string Cluster::program(const std::string& name) {
  if (const char* chosen = std::getenv("ROWTALK_POSTGRES_BIN")) return fs::path(chosen) / name;
  std::string newest;
  std::error_code absent;
  for (const fs::directory_entry& version : fs::directory_iterator("/usr/lib/postgresql", absent)) {
    if (fs::exists(version.path() / "bin/postgres"))
      newest = std::max(newest, version.path().string());
  }
  if (newest.empty()) fail(ErrorKind::failed, "These tests need the package postgresql.");
  return newest + "/bin/" + name;
}

/// PostgreSQL will not run as root. And a server must not outlive a test program that is killed.
Command Cluster::unprivileged(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"/usr/bin/setpriv", "--pdeathsig=QUIT"});
  if (::geteuid() == 0) {
    arguments.insert(arguments.begin() + 1, {fmt::format("--reuid={}", kNobody),
                                             fmt::format("--regid={}", kNobody), "--clear-groups"});
  }
  return {std::move(arguments), folder()};
}

void Cluster::start() {
  if (!primary_) serve(primary_, "primary", kPrimaryPort);
}

void Cluster::stop(bool crash) { end(primary_, crash ? SIGQUIT : SIGINT); }

void Cluster::serve(std::optional<Child>& server, const std::string& data, int port) {
  server.emplace(unprivileged({program("postgres"), "-D", data, "-p", std::to_string(port)}));
  await(*server, port);
}

void Cluster::await(const Child& server, int port) const {
  const Deadline deadline(Seconds(60));
  while (PQping(url_at(port, "super", "postgres").c_str()) != PQPING_OK) {
    if (deadline.passed()) fail(ErrorKind::failed, "A server did not start: {}", server.errors());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

std::string Cluster::url_at(int port, const std::string& user, const std::string& database) const {
  return fmt::format("postgresql://{}@{}:{}/{}", user, percent_encode(folder().string()), port,
                     database);
}

std::string Cluster::url(const std::string& user, const std::string& database) const {
  return url_at(kPrimaryPort, user, database);
}

void Cluster::pool(std::optional<Child>& pooler, int port, const std::string& settings) {
  const std::string here = folder();
  const std::string file = fmt::format("pgbouncer{}.ini", port);
  std::ofstream(folder() / "users.txt") << "\"app\" \"\"\n\"super\" \"\"\n";
  std::ofstream(folder() / file) << fmt::format(
      "[databases]\n* = host={0} port={1}\n[pgbouncer]\nunix_socket_dir = {0}\nlisten_port = {2}\n"
      "auth_file = users.txt\npool_mode = transaction\nserver_round_robin = 1\n"
      "server_login_retry = 0\n{3}",
      here, kPrimaryPort, port, settings);
  for (const std::string& each : {file, std::string("users.txt")}) {
    fs::permissions(folder() / each, fs::perms::others_read, fs::perm_options::add);
  }
  pooler.emplace(unprivileged({"/usr/sbin/pgbouncer", file}));
  await(*pooler, port);
}

std::string Cluster::pooled_url(const std::string& user, const std::string& database) {
  if (!pooler_) pool(pooler_, kPoolerPort, "auth_type = trust\n");
  return url_at(kPoolerPort, user, database);
}

std::string Cluster::tls_url(const std::string& database) {
  if (!tls_pooler_) {
    run_or_throw(unprivileged({"/usr/bin/openssl", "req", "-x509", "-newkey", "ed25519", "-nodes",
                               "-keyout", "tls.key", "-out", "tls.crt", "-subj", "/CN=127.0.0.1"}));
    std::ofstream(folder() / "tls.hba")
        << "local all all trust\nhostssl all app 127.0.0.1/32 trust\n";
    fs::permissions(folder() / "tls.hba", fs::perms::others_read, fs::perm_options::add);
    tls_port_ = free_port();
    pool(tls_pooler_, tls_port_,
         "listen_addr = 127.0.0.1\nauth_type = hba\nauth_hba_file = tls.hba\npkt_buf = 16384\n"
         "client_tls_sslmode = require\nclient_tls_key_file = tls.key\n"
         "client_tls_cert_file = tls.crt\nclient_tls_ca_file = tls.crt\n");
  }
  return fmt::format("postgresql://app@127.0.0.1:{}/{}?sslmode=verify-full&sslrootcert={}/tls.crt",
                     tls_port_, database, folder().string());
}

std::string Cluster::replica_url(const std::string& user, const std::string& database) {
  end(replica_, SIGQUIT);
  fs::remove_all(folder() / "replica");
  run_or_throw(unprivileged({program("pg_basebackup"), "--dbname=" + url("super", "postgres"),
                             "--pgdata=replica", "--write-recovery-conf", "--checkpoint=fast",
                             "--no-sync", "--no-manifest"}));
  serve(replica_, "replica", kReplicaPort);
  return url_at(kReplicaPort, user, database);
}

}  // namespace rowtalk::test
