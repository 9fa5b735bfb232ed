#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "model/message.hpp"

/// Conversations on disk, one owner-only file each. docs/conversations.md gives the format.
namespace rowtalk::conversations {

/// What can be told of a conversation without reading all of it.
struct Summary {
  std::string id;
  std::filesystem::file_time_type last_used;
  std::string databases;  ///< What it is about, with no password. Empty if it cannot be read.
  std::string first_request;
};

/// A conversation that is open for writing, in this process alone.
class Recording {
 public:
  const std::string& id() const { return id_; }

  /// Once this returns, the message survives a kill. If it throws, the file is as it was.
  void append(const model::Message& message);

 private:
  friend class Archive;

  Recording(std::filesystem::path file, std::string header);
  void open();

  std::filesystem::path file_;
  std::string id_;
  std::string header_;  ///< Until it is written: a conversation with no message leaves no file.
  Descriptor descriptor_;
};

/// Failures are thrown as an Error that names the file.
class Archive {
 public:
  struct Resumed {
    Recording recording;
    std::vector<model::Message> messages;
  };

  explicit Archive(const std::filesystem::path& state_folder)
      : folder_(state_folder / "conversations") {}

  /// The one used last comes first.
  std::vector<Summary> list() const;

  Recording start(const std::string& databases) const;

  /// The newest about `databases`.
  std::optional<std::string> newest(const std::string& databases) const;

  /// Throws `invalid` if there is no such conversation, or it is not about `databases`; `busy` if
  /// another process has it open.
  Resumed resume(const std::string& id, const std::string& databases) const;

  /// Throws as `resume` does.
  void remove(const std::string& id) const;

 private:
  std::filesystem::path existing_file(const std::string& id) const;
  std::vector<Summary> files() const;

  std::filesystem::path folder_;
};

}  // namespace rowtalk::conversations
