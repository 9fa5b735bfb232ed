#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "base/json_fwd.hpp"
#include "mcp/server.hpp"

namespace rowtalk::mcp {

/// Tells clients, once a second, how long each of their calls has been running: a database cannot
/// say how much is left. One thread serves all calls, so a quick call pays nothing. Thread-safe.
class ProgressClock {
  struct Entry;

 public:
  /// Reports on one call for as long as it lasts. The arguments must outlive it.
  class Watch {
   public:
    Watch(ProgressClock& clock, const Json& token, const Notify& notify);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

   private:
    ProgressClock& clock_;
    std::list<Entry>::iterator entry_;
  };

  ~ProgressClock();

 private:
  struct Entry {
    const Json& token;
    const Notify& notify;
    std::chrono::steady_clock::time_point start;
    int64_t seconds_told = 0;
    bool being_told = false;
  };

  void tick();

  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable changed_;
  std::list<Entry> entries_;
  bool asleep_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace rowtalk::mcp
