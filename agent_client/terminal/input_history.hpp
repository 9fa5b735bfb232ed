#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

/// What has been typed at the prompt, in a file that only its owner can read. It has a line that
/// gives the format's version, and then a JSON string on each line. Several chats may share it.
namespace rowtalk::terminal {

inline constexpr size_t kMaxHistoryEntries = 1000;
inline constexpr size_t kMaxHistoryEntryBytes = 64 << 10;

/// The newest entries, oldest first. Makes the file if it is missing, and shortens it if it has
/// grown long. Throws an Error if it cannot be used.
std::vector<std::string> load_history(const std::filesystem::path& file);

/// Leaves out an entry that starts with a space, mentions a password or is over the limit. Throws
/// an Error if the file cannot be written.
void append_history(const std::filesystem::path& file, std::string_view entry);

}  // namespace rowtalk::terminal
