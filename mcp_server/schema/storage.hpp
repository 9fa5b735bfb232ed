#pragma once

#include <string>

#include "engines/catalog.hpp"
#include "tally.hpp"

namespace rowtalk {

struct StorageSummary {
  /// The epoch of a column of numeric timestamps, or each form of a mixed column with its share.
  /// Empty if the column holds plain numbers or one kind of text.
  std::string text;
  bool is_mixed = false;
};

/// How the values in `tally` are stored. Reveals none of them.
StorageSummary describe_storage(const Column& column, const Tally& tally);

/// The value of a text of 9 to 19 digits, which may be a timestamp; otherwise 0.
double parse_timestamp_text(std::string_view text);

}  // namespace rowtalk
