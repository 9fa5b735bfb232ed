#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rowtalk::servers {

/// The person for whom calls are made.
class Person {
 public:
  virtual ~Person() = default;

  /// Shows `text` and asks `question`. Nothing if nobody is there to answer.
  virtual std::optional<bool> confirm(std::string_view text, std::string_view question) = 0;

  /// Asks for a line of text. Nothing if none is given.
  virtual std::optional<std::string> enter(std::string_view prompt) = 0;

  virtual void tell(std::string_view message) = 0;
};

}  // namespace rowtalk::servers
