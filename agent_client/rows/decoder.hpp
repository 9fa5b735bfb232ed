#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "rows/rows.hpp"

namespace rowtalk::rows {

/// Passes the rows of one result to a sink, whether it comes in one piece or in many. Builds no
/// JSON tree, so no number is rounded and memory does not grow with the result.
class Decoder {
 public:
  struct Ending {
    int64_t rows;
    bool truncated;  ///< A cap left rows out.
  };

  /// `sink` must outlive it.
  explicit Decoder(Sink& sink);
  ~Decoder();

  /// Takes the params of one piece of a whole result, unless they belong to another request than
  /// the one that asked with `token`. Throws an Error if they are malformed.
  void take_piece(std::string_view params, int64_t token);

  /// Takes the text of a tool's result, and ends the sink. Nothing, and the sink is left alone, if
  /// that is no result with rows. Throws an Error if rows were lost on the way.
  std::optional<Ending> finish(std::string_view result);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rowtalk::rows
