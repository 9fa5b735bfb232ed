#pragma once

#include <string>

#include "changes/summary.hpp"
#include "json_values.hpp"

/// The `samples` array of a write's result: rows before and after the change.
namespace rowtalk {

/// As many of the sample rows as fit in `room` bytes.
std::string samples_json(const Summary& summary, size_t room, Decimals decimals);

/// Every changed row that the role may read, without secret columns. Empty if the change is not
/// small or the array exceeds `max_bytes`. Never throws.
std::string format_committed_samples(Summary summary, Engine& engine, size_t max_bytes,
                                     Decimals decimals);

}  // namespace rowtalk
