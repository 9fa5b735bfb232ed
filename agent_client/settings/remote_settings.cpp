#include "settings/remote_settings.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "net/http.hpp"
#include "net/secrets.hpp"
#include "net/url.hpp"

namespace rowtalk::settings {
namespace {

/// The transport sets these. Other hosts' files often have them too, and servers refuse two.
constexpr std::array<std::string_view, 4> kOwnHeaders = {"accept", "content-length", "content-type",
                                                         "mcp-protocol-version"};

net::Url parsed(const std::string& text) {
  if (auto url = net::Url::parse(text)) return *url;
  fail(ErrorKind::invalid, "The server's address is not a URL. Write it like https://HOST/mcp.");
}

void refuse_clear_text(const net::Url& url, bool allow_http) {
  if (allow_http || url.is_loopback() || url.origin.starts_with("https:")) return;
  fail(ErrorKind::invalid,
       "Credentials would go to {} unencrypted. Use https://, or give --allow-http if the network "
       "is one that you trust.",
       url.shown_origin);
}

}  // namespace

servers::Remote remote_server(const std::string& url, std::map<std::string, std::string> headers,
                              bool allow_http) {
  std::erase_if(headers, [](const auto& header) {
    return std::ranges::count(kOwnHeaders, ascii_lower(header.first)) != 0;
  });
  const net::Url parts = parsed(url);
  if (!headers.empty() || parts.origin != parts.shown_origin || !parts.query.empty()) {
    refuse_clear_text(parts, allow_http);
  }
  // Some services put the key in the path.
  const bool is_usual_path = parts.path == "/mcp" || parts.path == "/";
  servers::Remote remote{.url = url,
                         .shown_url = parts.shown_origin + (is_usual_path ? parts.path : "/…")};
  for (const auto& [name, value] : headers) {
    if (!net::is_header(remote.headers.emplace_back(fmt::format("{}: {}", name, trim(value))))) {
      fail(ErrorKind::invalid, "The header \"{}\" has a character that a header cannot have.",
           name.substr(0, name.find(':')));
    }
  }
  remote.secrets = net::secrets_in(parts, remote.headers);
  return remote;
}

std::string rowtalk_url(const std::string& given, bool allow_http) {
  const net::Url url = parsed(given);
  if (url.origin != url.shown_origin || !url.query.empty()) {
    fail(ErrorKind::invalid, "Give --server no user, password or query. The token goes in {}.",
         kTokenVariable);
  }
  refuse_clear_text(url, allow_http);
  return url.origin + (url.path == "/" ? "/mcp" : url.path);
}

servers::Remote remote_rowtalk(const std::string& given, bool allow_http,
                               const Variables& variables) {
  const std::string url = rowtalk_url(given, allow_http);
  const auto token = variables.find({kTokenVariable});
  if (!token) fail(ErrorKind::invalid, "Set {} to your token for {}.", kTokenVariable, url);
  servers::Remote remote = remote_server(
      url, {{"Authorization", fmt::format("Bearer {}", trim(token->value))}}, allow_http);
  remote.shown_url = url;
  return remote;
}

}  // namespace rowtalk::settings
