#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "index.hpp"

/// The schema index on disk, in the format that docs/grounding.md describes. It is only a cache:
/// nothing here throws, and whatever is wrong with a file makes it count as absent.
namespace rowtalk {

/// Roles share a file only if they may see exactly the same.
std::filesystem::path index_file_for(const std::filesystem::path& state_folder,
                                     const std::string& location, const Grants& grants);

/// Empty unless `file` is sound and was saved for `schema_version`.
std::vector<IndexedTable> load_index(const std::filesystem::path& file,
                                     const std::string& schema_version);

/// Replaces `file` in one step, and removes the oldest of its neighbours if they are too many.
void save_index(const std::filesystem::path& file, const std::string& schema_version,
                const std::vector<IndexedTable>& tables);

}  // namespace rowtalk
