#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace rowtalk::model {

/// What the body of an error says, in whichever shape its provider wraps that. Providers share no
/// codes, so causes are told by their words. Echoes of the request and of the model's output are
/// left out, since they may hold any words at all.
class Complaint {
 public:
  explicit Complaint(std::string_view body);

  /// The innermost message. Empty if there is none, or the body is a web page.
  const std::string& message() const { return message_; }

  /// Whether it has any of these phrases, which must be in lower case.
  bool mentions(std::initializer_list<std::string_view> phrases) const;

  /// Whether it has `field` as a whole word.
  bool names(std::string_view field) const;

  bool is_rate_limit() const;

  /// Whether the request alone exceeds a size limit or a token quota, so that no retry can succeed.
  bool is_request_too_large() const;

  /// Whether a shorter request may succeed. Includes `is_request_too_large`.
  bool is_overflow() const;
  bool refuses_tools() const;
  bool wants_responses_api() const;

  /// The server has parsed the model's tool call itself, and found it wrong.
  bool rejects_call() const;

  /// Tells an empty account, which waiting does not cure, from a rate limit: both are status 429.
  bool is_out_of_credit() const;

  /// The context window or the token quota, if this is an overflow that states it.
  std::optional<int64_t> window() const;

 private:
  std::string message_;
  std::string words_;  ///< All of its text, in lower case.
};

}  // namespace rowtalk::model
