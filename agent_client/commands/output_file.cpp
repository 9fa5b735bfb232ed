#include "output_file.hpp"

#include <fstream>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/writing.hpp"
#include "terminal/interrupt.hpp"

namespace rowtalk::commands {
namespace {

namespace fs = std::filesystem;

/// By the marks with which SQLite and DuckDB begin a file, which also covers the journals.
bool is_database(const fs::path& file) {
  std::string start(16, ' ');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start == std::string_view("SQLite format 3\0", 16) ||
         (start.substr(8, 4) == "DUCK" && start.back() == 0);
}

}  // namespace

OutputFile::OutputFile(Session& session, const fs::path& file, bool force)
    : file_(file), replace_(force) {
  std::error_code absent;
  const fs::file_status old = fs::status(file, absent);
  if (fs::exists(old)) {
    if (!fs::is_regular_file(old)) fail_with("it is not an ordinary file");
    if (is_database(file)) fail_with("it is a database. Choose another name");
    if (::access(file.c_str(), W_OK) != 0) fail_with(last_system_error());
    replace_ =
        force || (session.terminal().attended() &&
                  session.terminal()
                      .confirm(file.string() + " exists.", "Replace it?", session.interrupt())
                      .value_or(false));
    if (!replace_) {
      fail_with(fmt::format("it exists, and is kept. Choose another name{}",
                            session.in_chat() ? "" : ", or give --force"));
    }
    file_ = fs::canonical(file);
  }
  draft_ = file_.parent_path() / (".rowtalk-" + random_token(8) + ".part");
  // Never more open than the old file, even for a moment.
  const auto mode = fs::exists(old) ? static_cast<mode_t>(old.permissions()) : mode_t{0666};
  descriptor_ = Descriptor(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (descriptor_.get() < 0) fail_with(last_system_error());
  if (fs::exists(old)) fs::permissions(draft_, old.permissions(), absent);
  terminal::remove_if_killed(draft_.c_str());
}

OutputFile::~OutputFile() {
  ::unlink(draft_.c_str());
  terminal::remove_if_killed(nullptr);
}

void OutputFile::write(std::string_view bytes) {
  if (!write_all(descriptor_.get(), bytes)) fail_with(last_system_error());
}

void OutputFile::commit() {
  // Some file systems report a full disk only now.
  if (::fsync(descriptor_.get()) != 0) fail_with(last_system_error());
  std::error_code error;
  if (!replace_ && fs::exists(file_, error)) fail_with("another program has made it meanwhile");
  fs::rename(draft_, file_, error);
  if (error) fail_with(error.message());
}

void OutputFile::fail_with(std::string_view cause) const {
  fail(ErrorKind::failed, "Cannot write {}: {}.", file_.string(), cause);
}

}  // namespace rowtalk::commands
