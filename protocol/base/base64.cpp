#include "base/base64.hpp"

#include <boost/beast/core/detail/base64.hpp>

namespace rowtalk {

namespace base64 = boost::beast::detail::base64;

std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  text = text.substr(0, text.find_last_not_of('=') + 1);
  std::string bytes(base64::decoded_size(text.size() + 3), '\0');
  const auto [written, read] = base64::decode(bytes.data(), text.data(), text.size());
  if (read != text.size() || text.size() % 4 == 1) return std::nullopt;
  bytes.resize(written);
  return bytes;
}

}  // namespace rowtalk
