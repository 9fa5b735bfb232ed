#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "local/hub.hpp"

namespace rowtalk::local {

/// Downloads `file` into the model's folder, and returns its path. `on_progress` is told how many
/// of its bytes are there.
///
/// The file gets its name only once it is whole, on disk, and matches any `file.sha256`. Until then
/// it is a `.part` file, from which a later call goes on if the hub still has the same version. A
/// connection that breaks is made again for as long as each one brings more.
std::filesystem::path download(const HubModel& model, const HubFile& file,
                               const std::function<void(int64_t bytes)>& on_progress,
                               const Cancellation& cancellation);

}  // namespace rowtalk::local
