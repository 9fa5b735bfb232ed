#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/deadline.hpp"

namespace rowtalk::net {

/// Splits server-sent events out of bytes that arrive in pieces cut anywhere.
class EventStream {
 public:
  /// Gets each event that has data. `name` is empty unless the event has one.
  using Handler = std::function<void(std::string_view name, std::string_view data)>;

  explicit EventStream(Handler handler) : handler_(std::move(handler)) {}

  void feed(std::string_view bytes);

  /// Delivers a last event whose lines are whole but which lacks the blank line after them.
  void finish() { dispatch(); }

  // What the stream has said of taking it up again: after which event, and how soon.
  const std::string& last_id() const { return last_id_; }
  std::optional<Seconds> retry() const { return retry_; }

 private:
  void take_line(std::string_view line);
  void dispatch();

  Handler handler_;
  std::string line_;
  std::string name_;
  std::string data_;
  std::string id_;
  std::string last_id_;
  std::optional<Seconds> retry_;
  bool at_start_ = true;
  bool after_cr_ = false;  ///< A "\n" that comes next is the rest of a "\r\n".
};

}  // namespace rowtalk::net
