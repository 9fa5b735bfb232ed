#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace rowtalk {

/// What a program can do about a failure. The names travel in `_meta["rowtalk/error"]`.
enum class ErrorKind {
  invalid,   ///< The request is wrong; repeating it cannot help.
  denied,    ///< The role or a safety rule forbids it.
  declined,  ///< A change needed a person's approval and did not get it.
  conflict,  ///< Other work on the database stands in the way.
  busy,      ///< Something is locked; the same request may work later.
  timeout,
  failed,  ///< Anything else, cancellation included.
};

std::string_view name_of(ErrorKind kind);

/// The kind with that name, or `failed` for a name that is not known.
ErrorKind error_kind_named(std::string_view name);

/// The one exception type that crosses modules. Its message is for the person or the model to
/// read: whole sentences that give the cause and, where there is one, the fix.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(kind, fmt::format(message, std::forward<Args>(args)...));
}

/// The system's words for the current `errno`.
std::string last_system_error();

}  // namespace rowtalk
