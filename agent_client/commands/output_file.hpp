#pragma once

#include <filesystem>
#include <string_view>

#include "base/files.hpp"
#include "session.hpp"

namespace rowtalk::commands {

/// A file that appears whole or not at all. Until `commit`, what is written goes to a hidden draft
/// beside it, which is removed on failure or a signal. One at a time. Failures are thrown as
/// an Error that names the file.
class OutputFile {
 public:
  /// Unless `force`, a file that exists is replaced only if the person agrees. It keeps its
  /// permissions, and a link keeps pointing to it. A database is never replaced.
  OutputFile(Session& session, const std::filesystem::path& file, bool force = false);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail_with(std::string_view cause) const;

  std::filesystem::path file_;
  std::filesystem::path draft_;
  bool replace_;
  Descriptor descriptor_;
};

}  // namespace rowtalk::commands
