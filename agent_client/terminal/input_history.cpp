#include "terminal/input_history.hpp"

#include <fstream>
#include <sstream>

#include <sys/file.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/writing.hpp"

namespace rowtalk::terminal {
namespace {

constexpr std::string_view kHeader = R"({"rowtalk_prompt_history":1})";

Descriptor open_locked(const std::filesystem::path& file) {
  make_private_folder(file.parent_path());
  Descriptor opened = open_private_file(file);
  ::flock(opened.get(), LOCK_EX);
  return opened;
}

/// The line end comes first, so that an entry that a kill cut short spoils no other.
std::string record_of(std::string_view entry) { return '\n' + dump(entry); }

bool mentions_password(std::string_view entry) {
  std::istringstream words{ascii_lower(entry)};
  for (std::string word; words >> word;) {
    const size_t scheme = word.find("://");
    if (word.find("password") != std::string::npos ||
        (scheme != std::string::npos && word.find('@', word.find(':', scheme + 1)) != word.npos)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> load_history(const std::filesystem::path& file) {
  const Descriptor lock = open_locked(file);
  std::ifstream lines(file);
  std::string line;
  if (std::getline(lines, line) && trim(without_bom(line)) != kHeader) {
    fail(ErrorKind::failed, "{} is not a history that this version of Rowtalk can read.",
         file.string());
  }
  std::vector<std::string> entries;
  while (std::getline(lines, line)) {
    const Json entry = parse_json_if_valid(line).value_or(nullptr);
    if (entry.is_string()) entries.push_back(entry.get<std::string>());
  }
  const bool overgrown = entries.size() > 2 * kMaxHistoryEntries;
  entries.erase(entries.begin(), entries.end() - static_cast<ptrdiff_t>(
                                                     std::min(entries.size(), kMaxHistoryEntries)));
  if (overgrown) {
    std::string text(kHeader);
    for (const std::string& entry : entries) text += record_of(entry);
    write_private_file(file, text);
  }
  return entries;
}

void append_history(const std::filesystem::path& file, std::string_view entry) {
  if (entry.starts_with(' ') || entry.size() > kMaxHistoryEntryBytes || mentions_password(entry)) {
    return;
  }
  const Descriptor opened = open_locked(file);
  const bool is_new = ::lseek(opened.get(), 0, SEEK_END) == 0;
  const std::string text = std::string(is_new ? kHeader : "") + record_of(entry);
  if (!write_all(opened.get(), text)) {
    fail(ErrorKind::failed, "Cannot write {}: {}.", file.string(), last_system_error());
  }
}

}  // namespace rowtalk::terminal
