#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <string>

#include "mcp/server.hpp"

namespace rowtalk::mcp {

/// Questions put to stateless clients, each waiting for its call to be repeated with an answer.
/// `requestState` is only a random key into this table, so there is nothing in it to forge.
/// A question that is dropped unanswered is resumed with Answer::none. Thread-safe.
class OpenQuestions {
 public:
  static constexpr size_t kMaxOpen = 64;  ///< Past this, the oldest is dropped.

  explicit OpenQuestions(Seconds lifetime) : lifetime_(lifetime) {}
  ~OpenQuestions();

  /// Keeps `question` for the call that `binding` identifies, and returns its key.
  std::string add(std::string binding, Question question);

  /// Removes and returns a question. Nothing if the key is unknown, used or expired, or belongs to
  /// another call.
  std::optional<Question> take(const std::string& key, const std::string& binding);

 private:
  struct Entry {
    std::string key;
    std::string binding;
    Deadline expiry;
    Question question;
  };

  /// Drops the expired questions, and the oldest of the rest until `keep` remain.
  void drop_stale(size_t keep);

  Seconds lifetime_;
  std::mutex mutex_;
  std::list<Entry> entries_;  ///< Oldest first.
};

}  // namespace rowtalk::mcp
