#pragma once

#include <span>
#include <string>
#include <string_view>

/// The rows of a result, on their way to a screen or a file.
namespace rowtalk::rows {

/// One value, exactly as the server sent it.
struct Cell {
  enum class Kind {
    null,
    number,  ///< Of any size, and NaN and the infinities too.
    boolean,
    text,
    blob,
    bad_text,  ///< Text that is not UTF-8.
    nested,    ///< A list or a record.
    cut,       ///< Only the start of a long value. A whole result has none.
  };

  Kind kind = Kind::null;
  /// A text, or the start of one that was cut; a number's digits; "true" or "false"; the base64 of
  /// a blob or of bad text; the JSON of a nested value. Empty for null.
  std::string_view text;
  std::string_view json;  ///< With its tag, if it has one.
};

/// Takes rows as they arrive. Cells last only for the call.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void begin(std::span<const std::string> columns) = 0;
  virtual void add(std::span<const Cell> row) = 0;

  /// Not called if the result broke off.
  virtual void end() = 0;
};

}  // namespace rowtalk::rows
