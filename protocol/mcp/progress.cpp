#include "progress.hpp"

#include <utility>

#include "base/json.hpp"
#include "base/log.hpp"

namespace rowtalk::mcp {
namespace {

using Clock = std::chrono::steady_clock;

void tell(const Notify& notify, const Json& token, int64_t seconds) {
  try {
    notify("notifications/progress", dump({{"progressToken", token},
                                           {"progress", seconds},
                                           {"message", fmt::format("{} s so far", seconds)}}));
  } catch (const std::exception& error) {
    log::debug(error.what());  // The call itself will find that its client has gone.
  }
}

}  // namespace

ProgressClock::Watch::Watch(ProgressClock& clock, const Json& token, const Notify& notify)
    : clock_(clock) {
  const std::scoped_lock lock(clock.mutex_);
  if (!clock.thread_.joinable()) clock.thread_ = std::thread(&ProgressClock::tick, &clock);
  entry_ = clock.entries_.insert(clock.entries_.end(), {token, notify, Clock::now()});
  if (std::exchange(clock.asleep_, false)) clock.changed_.notify_all();
}

ProgressClock::Watch::~Watch() {
  std::unique_lock lock(clock_.mutex_);
  clock_.changed_.wait(lock, [&] { return !entry_->being_told; });  // None may follow the reply.
  clock_.entries_.erase(entry_);
}

ProgressClock::~ProgressClock() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void ProgressClock::tick() {
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, std::chrono::milliseconds(250), [&] { return stopping_; })) {
    for (Entry& entry : entries_) {
      const int64_t seconds = (Clock::now() - entry.start) / std::chrono::seconds(1);
      if (std::exchange(entry.seconds_told, seconds) == seconds) continue;
      // A client that is slow to read must not keep other calls from starting or ending.
      entry.being_told = true;
      lock.unlock();
      tell(entry.notify, entry.token, seconds);
      lock.lock();
      entry.being_told = false;
      changed_.notify_all();
    }
    asleep_ = entries_.empty();
    changed_.wait(lock, [&] { return !asleep_ || stopping_; });
  }
}

}  // namespace rowtalk::mcp
