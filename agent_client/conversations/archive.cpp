#include "conversations/archive.hpp"

#include <algorithm>
#include <fstream>

#include <sys/file.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/writing.hpp"
#include "format.hpp"

namespace rowtalk::conversations {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".jsonl";
constexpr size_t kIdLength = 8;

/// False at the end, and for a last line that a kill has left unfinished.
bool read_whole_line(std::istream& file, std::string& line) {
  return std::getline(file, line) && !file.eof();
}

void read_start(const fs::path& path, Summary& summary) {
  std::ifstream file(path);
  try {
    std::string line;
    if (read_whole_line(file, line)) summary.databases = decode_header(line);
    if (read_whole_line(file, line)) summary.first_request = decode_message(line).text;
  } catch (const Error& error) {
    summary.first_request = fmt::format("(It cannot be read: {}.)", error.what());
  }
}

}  // namespace

Recording::Recording(fs::path file, std::string header)
    : file_(std::move(file)), id_(file_.stem()), header_(std::move(header)) {}

void Recording::open() {
  make_private_folder(file_.parent_path());
  descriptor_ = open_private_file(file_);
  if (::flock(descriptor_.get(), LOCK_EX | LOCK_NB) != 0) {
    fail(ErrorKind::busy, "Conversation {} is open in another Rowtalk. Leave that one first.", id_);
  }
}

void Recording::append(const model::Message& message) {
  if (descriptor_.get() < 0) open();
  const std::string lines = header_ + encode_message(message);
  const off_t end = ::lseek(descriptor_.get(), 0, SEEK_END);
  if (!write_all(descriptor_.get(), lines)) {
    const std::string cause = last_system_error();
    std::error_code ignored;
    fs::resize_file(file_, static_cast<uintmax_t>(end), ignored);
    fail(ErrorKind::failed, "Cannot save the conversation to {}: {}.", file_.string(), cause);
  }
  header_.clear();
}

std::vector<Summary> Archive::files() const {
  std::vector<Summary> all;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, absent)) {
    if (entry.path().extension() != kExtension) continue;
    all.push_back({entry.path().stem(), entry.last_write_time(absent)});
  }
  std::ranges::sort(all, std::greater(), &Summary::last_used);
  return all;
}

std::vector<Summary> Archive::list() const {
  std::vector<Summary> all = files();
  for (Summary& summary : all) read_start(folder_ / (summary.id + kExtension), summary);
  return all;
}

std::optional<std::string> Archive::newest(const std::string& databases) const {
  for (Summary& summary : files()) {
    read_start(folder_ / (summary.id + kExtension), summary);
    if (summary.databases == databases) return summary.id;
  }
  return std::nullopt;
}

Recording Archive::start(const std::string& databases) const {
  fs::path file;
  std::error_code ignored;
  while (file.empty() || fs::exists(file, ignored)) {
    file = folder_ / (ascii_lower(random_token(kIdLength)) + kExtension);
  }
  return {file, encode_header(databases)};
}

fs::path Archive::existing_file(const std::string& id) const {
  const std::string name = ascii_lower(trim(id));
  fs::path file = folder_ / (name + kExtension);
  if (std::error_code absent; name.find('/') != std::string::npos || !fs::exists(file, absent)) {
    fail(ErrorKind::invalid, "There is no conversation \"{}\". See rowtalk conversations.", id);
  }
  return file;
}

Archive::Resumed Archive::resume(const std::string& id, const std::string& databases) const {
  const fs::path path = existing_file(id);
  Resumed resumed{{path, ""}};
  resumed.recording.open();
  std::ifstream file(path);
  std::string line;
  std::string about;
  size_t bytes = 0;
  try {
    read_whole_line(file, line);
    about = decode_header(line);
    for (bytes = line.size() + 1; read_whole_line(file, line); bytes += line.size() + 1) {
      resumed.messages.push_back(decode_message(line));
    }
  } catch (const Error& error) {
    fail(ErrorKind::failed, "Cannot read line {} of {}: {}.",
         resumed.messages.size() + (bytes == 0 ? 1 : 2), path.string(), error.what());
  }
  if (file.bad()) fail(ErrorKind::failed, "Cannot read {}.", path.string());
  // Its ids and change numbers would be taken for those of another database.
  if (about != databases) {
    fail(ErrorKind::invalid,
         "Conversation {} began with another database or role. To go on with it: rowtalk --resume "
         "{} {}",
         resumed.recording.id(), resumed.recording.id(), about);
  }
  if (fs::file_size(path) > bytes) fs::resize_file(path, bytes);
  return resumed;
}

void Archive::remove(const std::string& id) const {
  Recording recording(existing_file(id), "");
  recording.open();
  fs::remove(recording.file_);
}

}  // namespace rowtalk::conversations
