#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "mcp/dispatcher.hpp"

namespace rowtalk::http {

/// The sessions that one token has opened with `initialize`. Thread-safe.
///
/// They do not expire: hosts stay open for days, and few of them recover from a lost session.
/// Many never end theirs either, so the one unused for longest makes way for a new one.
class LegacySessions {
 public:
  static constexpr size_t kMaxOpen = 1024;

  /// Returns the id, which cannot be guessed.
  std::string add(std::shared_ptr<mcp::Dispatcher> session);

  /// Both throw a Refusal if `id` is empty or names no session.
  std::shared_ptr<mcp::Dispatcher> find(const std::string& id);
  void end(const std::string& id);

  /// Leaves every question unanswered.
  void close_input();

 private:
  struct Entry {
    std::shared_ptr<mcp::Dispatcher> session;
    uint64_t last_use;
  };

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  uint64_t uses_ = 0;
};

}  // namespace rowtalk::http
