#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "base/files.hpp"
#include "stdio/lines.hpp"

namespace rowtalk::test {

/// The path of a built program: "rowtalk" or "rowtalk-mcp".
std::string program(const std::string& name);

/// The path of a file in the checkout.
std::filesystem::path source_file(const std::string& relative);

struct Command {
  std::vector<std::string> arguments;  ///< The first is the program's path.
  std::filesystem::path folder;        ///< Its working folder, and its HOME.
  /// `NAME=value` entries. Nothing is inherited: besides these there are only PATH and HOME.
  std::vector<std::string> environment;
};

struct Finished {
  int status;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// A real process with no terminal, on real pipes. Waiting over 60 s for it throws. It is killed
/// when this is destroyed.
class Child {
 public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }

  /// False if the process has stopped reading.
  bool write_line(std::string_view line);

  /// Nothing once its output has closed.
  std::optional<std::string> read_line();

  /// What it has written to stderr so far.
  std::string errors() const;

  void signal(int number) const;

  /// Closes its input, and waits for it to end. `out` is what was not yet read.
  Finished finish();

 private:
  pid_t pid_ = 0;
  TemporaryFolder log_folder_;
  Descriptor input_;
  Descriptor output_;
  std::optional<stdio::LineReader> reader_;
};

/// Runs a command to its end. `input`, unless empty, is sent with a line end after it.
Finished run(const Command& command, std::string_view input = {});

}  // namespace rowtalk::test
