#include "open_questions.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/random.hpp"

namespace rowtalk::mcp {

OpenQuestions::~OpenQuestions() { drop_stale(0); }

std::string OpenQuestions::add(std::string binding, Question question) {
  drop_stale(kMaxOpen - 1);
  const std::scoped_lock lock(mutex_);
  entries_.push_back(
      {random_token(32), std::move(binding), Deadline(lifetime_), std::move(question)});
  return entries_.back().key;
}

std::optional<Question> OpenQuestions::take(const std::string& key, const std::string& binding) {
  drop_stale(kMaxOpen);
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found == entries_.end() || found->binding != binding) return std::nullopt;
  Question question = std::move(found->question);
  entries_.erase(found);
  return question;
}

void OpenQuestions::drop_stale(size_t keep) {
  std::list<Entry> stale;
  {
    const std::scoped_lock lock(mutex_);
    while (!entries_.empty() && (entries_.size() > keep || entries_.front().expiry.passed())) {
      stale.splice(stale.end(), entries_, entries_.begin());
    }
  }
  for (const Entry& entry : stale) {
    try {
      entry.question.resume(Answer::none, Cancellation());
    } catch (const std::exception& unheard) {
      log::debug(unheard.what());
    }
  }
}

}  // namespace rowtalk::mcp
