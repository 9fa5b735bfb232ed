#pragma once

#include <optional>
#include <string>

namespace rowtalk::net {

/// An HTTP or HTTPS URL, taken apart as the client that fetches it will.
struct Url {
  std::string origin;        ///< Such as "https://user:password@host:8443".
  std::string shown_origin;  ///< The same without user and password.
  std::string host;          ///< In lower case.
  std::string password;
  std::string path;
  std::string query;

  /// Nothing if `text` is not such a URL.
  static std::optional<Url> parse(const std::string& text);

  bool is_loopback() const;
};

}  // namespace rowtalk::net
