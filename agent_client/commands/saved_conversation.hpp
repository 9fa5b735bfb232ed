#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conversations/archive.hpp"
#include "session.hpp"

namespace rowtalk::commands {

/// Keeps one conversation on disk as it goes, unless the command line says not to.
class SavedConversation {
 public:
  /// The first of a session is the one that --continue or --resume asks for, if either does. Throws
  /// if that cannot be had.
  explicit SavedConversation(Session& session);

  /// What was said before this run.
  const std::vector<model::Message>& earlier() const { return earlier_; }

  /// Reminds the person of where an earlier run left off.
  void recap() const;

  /// A failure is told to the person, and ends the saving but not the conversation.
  void add(const model::Message& message);

 private:
  Session& session_;
  std::string resumed_id_;
  std::vector<model::Message> earlier_;
  std::optional<conversations::Recording> recording_;
};

/// `rowtalk conversations`
Status manage_conversations(Session& session);

}  // namespace rowtalk::commands
