#include "index_file.hpp"

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/log.hpp"
#include "base/random.hpp"
#include "base/version.hpp"
#include "engines/archive.hpp"

namespace rowtalk {
namespace {

namespace fs = std::filesystem;

/// Raise it when the layout, the stems or the wording of a profile changes.
constexpr std::string_view kFormat = "rowtalk index 4";
constexpr uintmax_t kMaxFileBytes = 64 << 20;
constexpr uintmax_t kMaxFolderBytes = 256 << 20;
constexpr size_t kMaxFiles = 64;

/// Not the same in every build, which costs no more than a cache that is not found.
std::string hash_of(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

struct Fields {
  template <typename Struct>
  static void of(auto& archive, Struct& it) {
    if constexpr (std::is_same_v<std::remove_const_t<Struct>, IndexedTable>) {
      archive(it.name, it.columns, it.key, it.parents, it.referring, it.has_profile, it.remarks,
              it.data_version, it.profile.size, it.profile.columns, it.profile.has_all_values);
    } else {
      archive(it.name, it.summary, it.values, it.is_prose);
    }
  }
};

std::string first_line(const fs::path& file, const std::string& schema_version,
                       std::string_view body) {
  return fmt::format("{} {} {} {} {}\n", kFormat, kVersion, file.filename().string(),
                     schema_version, hash_of(body));
}

void remove_oldest(const fs::path& folder) {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::directory_entry>> files;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    files.emplace_back(file.last_write_time(ignored), file);
  }
  std::ranges::sort(files, std::greater());
  uintmax_t bytes = 0;
  for (size_t count = 0; const auto& [time, file] : files) {
    if (const uintmax_t size = file.file_size(ignored); !ignored) bytes += size;
    if (++count > kMaxFiles || bytes > kMaxFolderBytes) fs::remove(file, ignored);
  }
}

}  // namespace

fs::path index_file_for(const fs::path& state_folder, const std::string& location,
                        const Grants& grants) {
  std::string sight;
  if (!grants.reads_everything()) {
    ArchiveWriter<Fields>{sight}(grants.read.all, grants.read.names, grants.insert.all,
                                 grants.insert.names, grants.hidden);
  }
  return state_folder / "index" / (hash_of(location) + '-' + hash_of(sight));
}

std::vector<IndexedTable> load_index(const fs::path& file, const std::string& schema_version) {
  std::error_code absent;
  const uintmax_t size = fs::file_size(file, absent);
  if (absent || size > kMaxFileBytes) return {};
  std::string bytes(size, '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  std::string_view body = std::string_view(bytes).substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(first_line(file, schema_version, body))) return {};
  std::vector<IndexedTable> tables;
  try {
    ArchiveReader<Fields>{body}(tables);
  } catch (const Error&) {
    return {};
  }
  return tables;
}

void save_index(const fs::path& file, const std::string& schema_version,
                const std::vector<IndexedTable>& tables) {
  std::string bytes;
  ArchiveWriter<Fields>{bytes}(tables);
  bytes.insert(0, first_line(file, schema_version, bytes));
  if (bytes.size() > kMaxFileBytes) return;
  const fs::path draft = file.string() + '.' + random_token(8);
  try {
    make_private_folder(file.parent_path());
    write_private_file(draft, bytes);
    fs::rename(draft, file);
    remove_oldest(file.parent_path());
  } catch (const std::runtime_error& error) {
    log::debug(fmt::format("The schema index is not saved: {}", error.what()));
    std::error_code ignored;
    fs::remove(draft, ignored);
  }
}

}  // namespace rowtalk
