#include "tools/database.hpp"

#include <algorithm>
#include <thread>

#include "base/address.hpp"
#include "base/heap.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "policy/glossary_check.hpp"
#include "policy/roles.hpp"

namespace rowtalk {
namespace {

/// Spare connections that have lain unused this long are closed when a call ends.
constexpr auto kSpareLifetime = std::chrono::minutes(1);

/// A failure to connect is repeated, without another try, for this many times as long as it took.
/// So a host that does not answer holds up few calls, and one that refuses is tried again at once.
constexpr int kPauseAfterFailure = 3;

/// Calls on a file compute, so more of them at once than a few for each core gain nothing, and
/// each connection has a page cache to fill. Past that many, another is opened only when those in
/// use prove slow: when none has been opened or given back for this long.
constexpr size_t kCallsForCore = 4;
constexpr auto kSlowCall = std::chrono::milliseconds(20);

/// A call that took this long may have used much memory, and will not notice the time to return it.
constexpr auto kHeavyCall = std::chrono::milliseconds(250);

}  // namespace

struct Database::Connection {
  Connection(Database& database, std::unique_ptr<Engine> opened, const Known& known)
      : engine(std::move(opened)),
        describer(*engine, known.grants, known.glossary, database.source_.state_folder),
        journal(database.source_.state_folder, engine->location(), {}),
        write_path(*engine, journal, known.grants, database.settings_.writing),
        context{database,
                *engine,
                known.grants,
                write_path,
                journal,
                describer,
                database.settings_.limits,
                database.settings_.writing.timeout} {
    engine->set_grants(known.grants);
  }

  std::unique_ptr<Engine> engine;
  Describer describer;
  Journal journal;
  WritePath write_path;
  ToolContext context;
  Clock::time_point idle_since;
};

Database::Database(const DatabaseSource& source, const Config& config, Grants declared,
                   ToolSettings settings)
    : source_(source),
      config_(config),
      declared_(std::move(declared)),
      settings_(std::move(settings)) {}

Database::~Database() = default;

bool Database::may_write() const { return source_.driver->writes && may_change_rows(declared_); }

std::string Database::dialect() const {
  const std::scoped_lock lock(mutex_);
  return known_ ? known_->dialect : source_.driver->name;
}

Database::Lease Database::lease(const Cancellation& cancellation) {
  Connection* connection = take(cancellation).release();
  return {&connection->context, [this, connection, start = Clock::now()](ToolContext* /*context*/) {
            give_back(std::unique_ptr<Connection>(connection));
            if (Clock::now() - start > kHeavyCall) return_freed_memory();
          }};
}

std::unique_ptr<Database::Connection> Database::take(const Cancellation& cancellation) {
  const Deadline deadline(settings_.writing.timeout, &cancellation);
  std::unique_lock lock(mutex_);
  while (idle_.empty() && !may_open()) {
    if (deadline.cancelled()) deadline.check();
    if (deadline.passed()) {
      fail(ErrorKind::busy, "All {} connections to the database are in use. Try again.", in_use_);
    }
    freed_.wait_for(lock, kSlowCall);  // A cancellation does not notify.
  }
  if (!idle_.empty()) {
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    ++in_use_;
    return connection;
  }
  const Clock::time_point start = Clock::now();
  if (failure_ && start < retry_at_) throw Error(*failure_);
  ++in_use_;
  last_turn_ = start;
  lock.unlock();
  try {
    return connect();
  } catch (const std::exception& thrown) {
    lock.lock();
    --in_use_;
    const auto* error = dynamic_cast<const Error*>(&thrown);
    if (error != nullptr && error->kind() != ErrorKind::busy && !deadline.cancelled()) {
      failure_ = *error;
      retry_at_ = Clock::now() + (Clock::now() - start) * kPauseAfterFailure;
    }
    throw;
  }
}

bool Database::may_open() const {
  static const size_t cores = std::thread::hardware_concurrency();
  if (in_use_ == source_.driver->max_connections) return false;
  return in_use_ < kCallsForCore * cores || is_url(source_.address) ||
         Clock::now() - last_turn_ > kSlowCall;
}

std::unique_ptr<Database::Connection> Database::connect() {
  std::unique_ptr<Engine> engine = source_.driver->open(source_.address);
  const Known& known = learn(*engine);
  return std::make_unique<Connection>(*this, std::move(engine), known);
}

/// Done once, so that a later change to the schema cannot make connections differ in their grants.
const Database::Known& Database::learn(Engine& engine) {
  std::unique_lock lock(mutex_);
  if (known_) return *known_;
  lock.unlock();
  Known found{engine.dialect(), resolved_grants(declared_, config_, source_.name, engine),
              checked_glossary(config_, source_.name, engine)};
  lock.lock();
  if (!known_) known_ = std::move(found);
  return *known_;
}

void Database::give_back(std::unique_ptr<Connection> connection) {
  const Clock::time_point now = connection->idle_since = Clock::now();
  std::vector<std::unique_ptr<Connection>> stale;  // They close after the lock is released.
  const std::scoped_lock lock(mutex_);
  last_turn_ = now;
  idle_.push_back(std::move(connection));
  for (; now - idle_.front()->idle_since > kSpareLifetime; idle_.pop_front()) {
    stale.push_back(std::move(idle_.front()));
  }
  --in_use_;
  freed_.notify_one();
}

std::vector<std::string> Databases::names() const {
  std::vector<std::string> list(all.size());
  std::ranges::transform(all, list.begin(), [](const auto& each) { return each->source().name; });
  return list;
}

Database* Databases::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      all, [&](const auto& each) { return equal_ignoring_ascii_case(each->source().name, name); });
  return found == all.end() ? nullptr : found->get();
}

Database& Databases::named(std::string_view name) const {
  if (Database* database = name.empty() ? all.front().get() : find(trim(name))) return *database;
  fail(ErrorKind::invalid, "There is no database \"{}\".{}", abbreviate(name, 100),
       suggest(name, names(), "databases"));
}

}  // namespace rowtalk
