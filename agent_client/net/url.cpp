#include "net/url.hpp"

#include <memory>

#include <curl/curl.h>

#include "base/text.hpp"

namespace rowtalk::net {
namespace {

std::string take(char* text) {
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, &curl_free);
  return text == nullptr ? "" : text;
}

}  // namespace

std::optional<Url> Url::parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), &curl_url_cleanup);
  if (curl_url_set(handle.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const auto get = [&](CURLUPart part) {
    char* value = nullptr;
    curl_url_get(handle.get(), part, &value, 0);
    return take(value);
  };
  const auto origin_without = [&](std::initializer_list<CURLUPart> parts) {
    for (const CURLUPart part : parts) curl_url_set(handle.get(), part, nullptr, 0);
    const std::string rest = get(CURLUPART_URL);
    return rest.substr(0, rest.find_last_not_of('/') + 1);
  };
  Url url{.host = ascii_lower(get(CURLUPART_HOST)),
          .password = get(CURLUPART_PASSWORD),
          .path = get(CURLUPART_PATH),
          .query = get(CURLUPART_QUERY)};
  const std::string scheme = get(CURLUPART_SCHEME);
  if ((scheme != "http" && scheme != "https") || url.host.empty()) return std::nullopt;
  url.origin = origin_without({CURLUPART_PATH, CURLUPART_QUERY, CURLUPART_FRAGMENT});
  url.shown_origin = origin_without({CURLUPART_USER, CURLUPART_PASSWORD});
  return url;
}

bool Url::is_loopback() const {
  // To connect to "any address", as OLLAMA_HOST often has it, is to connect to this computer.
  return host == "localhost" || host == "[::1]" || host == "0.0.0.0" || host == "[::]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace rowtalk::net
