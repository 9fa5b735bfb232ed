#pragma once

#include <string>
#include <string_view>

#include "base/deadline.hpp"

namespace rowtalk::stdio {

/// Splits what arrives on a descriptor into lines, in linear time and bounded memory.
class LineReader {
 public:
  enum class Status {
    line,
    too_long,  ///< The line is over the limit, and only its two ends have been kept.
    closed,
  };

  struct Result {
    Status status;
    std::string_view line;  ///< Without its "\n". Lasts until the next call.
  };

  LineReader(int fd, size_t max_line_bytes) : fd_(fd), max_line_bytes_(max_line_bytes) {}

  /// Waits for the next line; the last one needs no "\n". Throws what Deadline::check throws, after
  /// which reading can go on.
  Result next(const Deadline& deadline);

  /// Waits up to `timeout`. True if a line is buffered or the descriptor is readable.
  bool wait_for_input(Seconds timeout) const;

 private:
  /// Reads more into the buffer. False at the end of input.
  bool fill(const Deadline& deadline);

  int fd_;
  size_t max_line_bytes_;
  std::string buffer_;
  size_t start_ = 0;    ///< Where the next line begins.
  size_t scanned_ = 0;  ///< No "\n" lies between `start_` and here.
  bool skipping_ = false;
  bool busy_ = false;  ///< The last wait for input was very short.
};

/// Writes `line` and "\n". False if the reader has gone; SIGPIPE must be ignored for that. On a
/// non-blocking descriptor, throws what Deadline::check throws.
[[nodiscard]] bool write_line(int fd, std::string_view line, const Deadline& deadline);

}  // namespace rowtalk::stdio
