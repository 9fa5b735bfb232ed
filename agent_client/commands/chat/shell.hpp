#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../conversation.hpp"
#include "../reads.hpp"
#include "schema.hpp"

namespace rowtalk::commands {

/// What a chat holds from one line to the next, and its two main jobs: requests and SQL. Whatever
/// cannot be done throws an Error, and leaves it fit for the next line.
class Shell {
 public:
  /// Starts the model, unless there is none to start.
  explicit Shell(Session& session);

  Session& session() { return session_; }

  /// The one that SQL and the commands for tables work on, as in Toolbox::databases.
  const std::string& database() const { return database_; }
  void use(std::string database) { database_ = std::move(database); }

  /// Its tables, fetched at most once a line. Empty if that fails.
  const Schema& schema();
  void forget_schema() { schema_.reset(); }

  /// Null while there is no model.
  Conversation* conversation() { return conversation_.get(); }

  /// Starts a new conversation, so that a provider gets nothing that was meant for another.
  void switch_model(const std::string& name);

  /// Offers the default model if there is none yet.
  Status ask(std::string request);

  /// Reads or writes, by what the server finds the SQL to do.
  Status run_sql(std::string_view sql);

  /// As Conversation::note_change, if there is a model.
  void note_change();

  /// The newest read, by the person or by the model. A failure, code, or a change that shows rows
  /// leaves none, so that older rows are never taken for the ones last asked for.
  Read& last_read();

 private:
  Status run_and_show(const char* tool, std::string_view sql);

  Session& session_;
  std::unique_ptr<Conversation> conversation_;
  std::string database_;
  std::optional<Schema> schema_;
  std::optional<Read> last_read_;
};

}  // namespace rowtalk::commands
