#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace rowtalk {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return fd_; }

 private:
  int fd_;
};

/// The text of a file, without a byte order mark. Throws an `invalid` Error that names the file if
/// it cannot be read, is over 256 MiB, or is not UTF-8.
std::string read_text_file(const std::filesystem::path& file);

/// Makes `folder` and any missing parents, open to their owner only.
void make_private_folder(const std::filesystem::path& folder);

/// Opens `file` for reading and writing. If it is missing, it is made, open to its owner only.
Descriptor open_private_file(const std::filesystem::path& file);

/// Replaces the contents of `file`, which is made as by `open_private_file`.
void write_private_file(const std::filesystem::path& file, std::string_view contents);

/// A new, owner-only folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace rowtalk
