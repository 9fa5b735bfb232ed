#include "base/address.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk {
namespace {

constexpr std::string_view kAfterScheme = "://";
constexpr size_t kNowhere = std::string_view::npos;

bool is_alphanumeric_or(std::string_view others, char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || others.find(byte) != kNowhere;
}

std::string name_of(std::string_view parameter) {
  return percent_decode(parameter.substr(0, parameter.find('=')));
}

/// Whether `parameter` gives a value to one of libpq's keywords, or to one of their families.
bool is_known(std::string_view parameter) {
  constexpr auto kFamilies =
      std::to_array<std::string_view>({"gss", "keepalives", "oauth_", "require", "scram_", "ssl"});
  constexpr auto kOthers = std::to_array<std::string_view>({"application_name",
                                                            "channel_binding",
                                                            "client_encoding",
                                                            "connect_timeout",
                                                            "dbname",
                                                            "fallback_application_name",
                                                            "host",
                                                            "hostaddr",
                                                            "krbsrvname",
                                                            "load_balance_hosts",
                                                            "max_protocol_version",
                                                            "min_protocol_version",
                                                            "options",
                                                            "passfile",
                                                            "password",
                                                            "port",
                                                            "replication",
                                                            "service",
                                                            "target_session_attrs",
                                                            "tcp_user_timeout",
                                                            "user"});
  const std::string name = name_of(parameter);
  return parameter.find('=') != kNowhere &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == kNowhere &&
         (std::ranges::count(kOthers, name) > 0 ||
          std::ranges::any_of(kFamilies, [&](auto start) { return name.starts_with(start); }));
}

/// Whether `rest` can be what follows a URL's user: hosts whose ports are numbers, and no "@"
/// before the first known parameter.
bool can_follow_user(std::string_view rest) {
  bool in_port = false;
  bool in_brackets = false;
  for (const char byte : rest.substr(0, rest.find_first_of("/?"))) {
    if (in_port && byte != ',' && (byte < '0' || byte > '9')) return false;
    in_brackets = byte == '[' || (in_brackets && byte != ']');
    in_port = !in_brackets && (byte == ':' || (in_port && byte != ','));
  }
  const size_t at = rest.find('@');
  if (at == kNowhere) return true;
  const std::string_view before = rest.substr(0, at);
  for (size_t joint = before.find('?'); joint != kNowhere;) {
    const size_t start = joint + 1;
    joint = before.find('&', start);
    if (is_known(before.substr(start, joint - start))) return true;
  }
  return false;
}

/// People leave any character in a password unescaped, so it ends at the first "@" that could end
/// it, or else at the last.
size_t end_of_user(std::string_view url) {
  if (url.find(':') > url.rfind('@')) return kNowhere;  // There is no password.
  size_t at = kNowhere;
  while (!can_follow_user(url.substr(at + 1)) && url.find('@', at + 1) != kNowhere) {
    at = url.find('@', at + 1);
  }
  return at;
}

}  // namespace

bool is_url(std::string_view text) {
  const size_t end = text.find(kAfterScheme);
  return end != kNowhere && end > 0 && std::ranges::all_of(text.substr(0, end), [](char byte) {
           return is_alphanumeric_or("+-.", byte);
         });
}

bool is_secret_parameter(std::string_view name) {
  const std::string lower = ascii_lower(name);
  return lower.ends_with("password") || lower.ends_with("secret") || lower.ends_with("_key");
}

std::string without_password(std::string_view url) {
  if (!is_url(url)) return std::string(url);
  const size_t user = url.find(kAfterScheme) + kAfterScheme.size();
  std::string shown(url.substr(0, user));
  url.remove_prefix(user);

  std::string_view joints = "?";
  if (const size_t at = end_of_user(url); at != kNowhere) {
    // What seems a password may have been the start of the parameters.
    if (url.find('?') < at && url.find(':') < at) joints = "?&";
    shown += url.substr(0, std::min(url.find(':'), at));
    url.remove_prefix(at);
  }
  size_t end = url.find_first_of(joints);
  shown += url.substr(0, end);
  bool is_secret = false;
  for (char joint = '?'; end != kNowhere;) {
    url.remove_prefix(end + 1);
    end = url.find('&');
    const std::string_view parameter = url.substr(0, end);
    // A secret may have an "&" in it, so it lasts until a known parameter.
    is_secret = is_secret_parameter(name_of(parameter)) || (is_secret && !is_known(parameter));
    if (!is_secret) (shown += std::exchange(joint, '&')) += parameter;
  }
  return shown;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char byte : text) {
    encoded += is_alphanumeric_or("-._~", byte)
                   ? std::string(1, byte)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16).ptr == &text[i + 2] + 1;
    decoded += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

}  // namespace rowtalk
