#include "net/event_stream.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace rowtalk::net {

void EventStream::feed(std::string_view bytes) {
  for (const char byte : bytes) {
    if (std::exchange(after_cr_, byte == '\r') && byte == '\n') continue;
    if (byte == '\r' || byte == '\n') {
      const std::string line = std::exchange(line_, {});
      take_line(std::exchange(at_start_, false) ? without_bom(line) : line);
    } else {
      line_ += byte;
    }
  }
}

void EventStream::take_line(std::string_view line) {
  if (line.empty()) return dispatch();
  const std::string_view field = line.substr(0, line.find(':'));
  std::string_view value = line.substr(std::min(field.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);
  if (field == "event") name_ = value;
  if (field == "id" && value.find('\0') == std::string_view::npos) id_ = value;
  if (unsigned milliseconds = 0;
      field == "retry" && value.find_first_not_of("0123456789") == std::string_view::npos &&
      std::from_chars(value.begin(), value.end(), milliseconds).ec == std::errc()) {
    retry_ = std::chrono::milliseconds(milliseconds);
  }
  if (field == "data") data_.append(value) += '\n';
}

void EventStream::dispatch() {
  last_id_ = id_;
  const std::string name = std::exchange(name_, {});
  std::string data = std::exchange(data_, {});
  if (data.find_first_not_of('\n') == std::string::npos) return;
  data.pop_back();
  handler_(name, data);
}

}  // namespace rowtalk::net
