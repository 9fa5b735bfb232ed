#include "base/files.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/writing.hpp"

namespace rowtalk {

namespace fs = std::filesystem;

namespace {

constexpr size_t kMaxTextFileBytes = 256 << 20;

[[noreturn]] void fail_to(ErrorKind kind, std::string_view action, const fs::path& path) {
  const std::string cause = last_system_error();
  fail(kind, "Cannot {} {}: {}.", action, path.string(), cause);
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(fd_, other.fd_);
  return *this;
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

std::string read_text_file(const fs::path& file) {
  const Descriptor input(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (input.get() < 0) fail_to(ErrorKind::invalid, "read", file);
  std::string text;
  std::array<char, 1 << 16> block;
  while (const ssize_t count = ::read(input.get(), block.data(), block.size())) {
    if (count < 0) fail_to(ErrorKind::invalid, "read", file);
    text.append(block.data(), static_cast<size_t>(count));
    if (text.size() > kMaxTextFileBytes) {
      fail(ErrorKind::invalid, "{} is over the limit of 256 MiB.", file.string());
    }
  }
  if (!is_utf8(text) || text.find('\0') != std::string::npos) {
    fail(ErrorKind::invalid, "{} is not UTF-8 text. Save it again with the encoding UTF-8.",
         file.string());
  }
  return std::string(without_bom(text));
}

void make_private_folder(const fs::path& folder) {
  std::error_code ignored;
  if (folder.empty() || fs::is_directory(folder, ignored)) return;
  make_private_folder(folder.parent_path());
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    fail_to(ErrorKind::failed, "create the folder", folder);
  }
}

Descriptor open_private_file(const fs::path& file) {
  Descriptor opened(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (opened.get() < 0) fail_to(ErrorKind::failed, "open", file);
  return opened;
}

void write_private_file(const fs::path& file, std::string_view contents) {
  const Descriptor output = open_private_file(file);
  if (::ftruncate(output.get(), 0) != 0 || !write_all(output.get(), contents)) {
    fail_to(ErrorKind::failed, "write", file);
  }
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = fs::absolute(parent) / "rowtalk-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) fail_to(ErrorKind::failed, "create a folder in", parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace rowtalk
