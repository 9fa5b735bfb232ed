#pragma once

#include <optional>
#include <string>

#include "charts/chart.hpp"
#include "model/message.hpp"
#include "session.hpp"

namespace rowtalk::commands {

/// A read that can be run again, for all of its rows.
struct Read {
  std::string tool;
  std::string arguments;
  charts::Wishes wishes;  ///< How it was last drawn.
};

/// The read that a call makes, if it makes one.
std::optional<Read> read_in(const model::ToolCall& call);

/// Runs `read` with no cap, and returns how many rows it gave. Throws an Error if it fails.
int64_t read_whole(Session& session, const Read& read, rows::Sink& sink);

}  // namespace rowtalk::commands
