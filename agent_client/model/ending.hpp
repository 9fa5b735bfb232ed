#pragma once

#include <string_view>

namespace rowtalk::model {

/// How a reply ended. Where a server gives several accounts, the last in this order counts.
enum class Ending {
  untold,
  whole,
  unknown,  ///< The reason is not one that is known to mean `whole`.
  cut_off,
  filtered,
  failed,
};

/// What a `finish_reason` means. Gateways pass on the words of the API behind them.
Ending ending_named(std::string_view reason);

}  // namespace rowtalk::model
