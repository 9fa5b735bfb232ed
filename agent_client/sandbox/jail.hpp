#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace rowtalk::sandbox {

/// A program that the kernel confines from its first instruction. It has no environment, terminal
/// or privilege, and a scratch folder of its own to work in. It reads on descriptor 0, prints on 1
/// and 2, and replies on 3.
///
/// It is killed when this is destroyed, or when the thread that made it ends.
class Jail {
 public:
  struct Plan {
    std::vector<std::string> command;  ///< The first word is the program's path.
    /// Files, and folders with all that is in them. Those that do not exist are ignored.
    std::vector<std::filesystem::path> readable;
    /// Stay unreadable even inside a readable folder, as do the likes of `shop.db-wal`.
    std::vector<std::filesystem::path> secrets;
  };

  /// Throws an `invalid` Error that says why if the program cannot be confined or run.
  explicit Jail(const Plan& plan);
  ~Jail();

  // Our ends of its descriptors 0 and 3. Writing does not block.
  int input() const;
  int replies() const;

  /// Stops all its threads until `thaw`. It has no way to wake itself.
  void freeze();
  void thaw();

  /// What it has printed since the last call. Of too much, the middle gives way to a note.
  std::string take_printed(size_t max_bytes);

  /// Kills it if it is still there, and says how it ended, as in "exit status 1".
  std::string end();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rowtalk::sandbox
