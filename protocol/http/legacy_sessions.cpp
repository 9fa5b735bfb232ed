#include "legacy_sessions.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "message.hpp"

namespace rowtalk::http {

std::string LegacySessions::add(std::shared_ptr<mcp::Dispatcher> session) {
  std::string id = random_token(32);
  const std::scoped_lock lock(mutex_);
  if (entries_.size() == kMaxOpen) {
    const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& each) {
      const bool is_in_a_call = each.second.session.use_count() > 1;
      return std::pair(is_in_a_call, each.second.last_use);
    });
    oldest->second.session->close_input();
    entries_.erase(oldest);
  }
  entries_.emplace(id, Entry{std::move(session), ++uses_});
  return id;
}

std::shared_ptr<mcp::Dispatcher> LegacySessions::find(const std::string& id) {
  if (id.empty()) {
    throw Refusal(400,
                  "Send initialize first, and its Mcp-Session-Id with each later request. Or use "
                  "protocol version 2026-07-28, which needs neither.");
  }
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) {
    throw Refusal(404, "This token has no such session. Send initialize again.");
  }
  found->second.last_use = ++uses_;
  return found->second.session;
}

void LegacySessions::end(const std::string& id) {
  find(id)->close_input();
  const std::scoped_lock lock(mutex_);
  entries_.erase(id);
}

void LegacySessions::close_input() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, entry] : entries_) entry.session->close_input();
}

}  // namespace rowtalk::http
