#include "net/secrets.hpp"

#include <algorithm>
#include <functional>

#include "base/text.hpp"

namespace rowtalk::net {
namespace {

constexpr size_t kShortestSecret = 4;
constexpr size_t kShortestSuspect = 8;

}  // namespace

void add_secret(std::vector<std::string>& secrets, std::string_view secret) {
  if (secret.size() >= kShortestSecret) secrets.emplace_back(secret);
}

void add_suspect(std::vector<std::string>& secrets, std::string_view value) {
  if (value.size() >= kShortestSuspect) secrets.emplace_back(value);
}

std::vector<std::string> secrets_in(const Url& url, const std::vector<std::string>& headers) {
  std::vector<std::string> secrets;
  add_secret(secrets, url.password);
  for (std::string_view rest = url.query; !rest.empty();) {
    const std::string_view pair = rest.substr(0, rest.find('&'));
    if (!pair.starts_with("api-version=")) add_suspect(secrets, pair.substr(pair.find('=') + 1));
    rest.remove_prefix(std::min(pair.size() + 1, rest.size()));
  }
  for (const std::string_view header : headers) {
    const std::string_view value = trim(header.substr(header.find(':') + 1));
    add_suspect(secrets, value);
    add_suspect(secrets, value.substr(value.rfind(' ') + 1));  // Without a scheme, as "Bearer".
  }
  return secrets;
}

std::string without_secrets(std::string text, std::vector<std::string> secrets) {
  std::ranges::sort(secrets, std::greater(), &std::string::size);  // One may hold another.
  for (const std::string& secret : secrets) {
    std::string blanked;
    size_t from = 0;
    for (size_t at = 0; (at = text.find(secret, from)) != text.npos; from = at + secret.size()) {
      blanked.append(text, from, at - from).append("[key]");
    }
    text = blanked.append(text, from);
  }
  return text;
}

}  // namespace rowtalk::net
