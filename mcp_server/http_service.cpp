#include "http_service.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

#include <CLI/CLI.hpp>

#include "base/address.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "options/server_options.hpp"

namespace rowtalk {
namespace {

constexpr size_t kMinTokenLength = 16;
constexpr size_t kMinDifferentCharacters = 5;

/// Errors give only the place: the role's name too may be a token, written on the wrong side.
std::string checked_token(const Setting& setting, const std::vector<http::Access>& others) {
  std::string token(trim(expand_variables(setting)));
  if (token.size() < kMinTokenLength ||
      std::set(token.begin(), token.end()).size() < kMinDifferentCharacters) {
    fail_at(setting, fmt::format("This token is {}. Write ROLE = \"TOKEN\", with {} or more random "
                                 "characters, such as `openssl rand -hex 24` prints.",
                                 token.empty() ? "empty" : "too easy to guess", kMinTokenLength));
  }
  if (!std::ranges::all_of(token, [](char each) { return each > ' ' && each <= '~'; })) {
    fail_at(setting, "A token travels in a header, so it must be ASCII, without spaces.");
  }
  if (std::ranges::find(others, token, &http::Access::token) != others.end()) {
    fail_at(setting, "This token is given twice. Each token selects one role.");
  }
  return token;
}

/// A bare public host is taken to be a proxy that adds TLS.
std::string url_for_clients(const http::Options& options, const std::string& own_url) {
  if (options.public_hosts.empty()) return own_url;
  const std::string& given = options.public_hosts.front();
  return is_url(given) ? given : "https://" + given + "/mcp";
}

}  // namespace

void add_http_options(CLI::App& app, http::Options& options) {
  auto* serving = app.add_option("--http", options.address, "Serve Streamable HTTP, not stdio")
                      ->type_name("[HOST:]PORT")
                      ->group("HTTP");
  const auto add = [&](const char* name, const char* type, auto& value, const char* help) {
    return app.add_option(name, value, help)->type_name(type)->group("HTTP")->needs(serving);
  };
  add("--public-host", "NAME", options.public_hosts,
      "A name or URL that clients reach this server by")
      ->allow_extra_args(false);
  add("--max-connections", "N", options.max_connections, "Most connections at once")
      ->capture_default_str()
      ->check(between(1, 1e5));
  add("--max-rate", "N", options.max_rate, "Most requests a second for each token")
      ->capture_default_str()
      ->check(between(1, 1e9));
  add("--client-timeout", "SECONDS", options.client_timeout, "Drop a client that stalls this long")
      ->capture_default_str()
      ->check(between(1e-3, 1e6));
}

void serve_http(const http::Options& options, const Config& config, const std::string& role,
                Service& service) {
  http::serve(options, [&](const std::string& url) {
    const auto new_server = [&](const std::string& name) -> mcp::Server& {
      return service.new_server(name, url_for_clients(options, url));
    };
    std::vector<http::Access> access;
    std::vector<std::string> roles;
    for (const auto& [name, token] : config.tokens) {
      access.push_back({checked_token(token, access), found_for(name, new_server)});
      if (roles.empty() || roles.back() != name.value) roles.push_back(name.value);
    }
    std::string who = "Roles, by the tokens in the config file: " + join(roles, ", ");
    if (access.empty()) {
      access.push_back({random_token(32), new_server(role)});
      who =
          fmt::format("Token for the role {}, until this server stops: {}", role, access[0].token);
    }
    fmt::print(stderr, "Listening on {}\n{}\n", url, who);
    return access;
  });
}

}  // namespace rowtalk
