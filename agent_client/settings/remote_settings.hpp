#pragma once

#include <map>
#include <string>

#include "servers/launch.hpp"
#include "settings/variables.hpp"

namespace rowtalk::settings {

inline constexpr const char* kTokenVariable = "ROWTALK_TOKEN";

/// How to reach a server at `url` with these headers. Throws an `invalid` Error, which quotes no
/// secret, if one is malformed, or if credentials would leave this computer unencrypted and
/// `allow_http` is false.
servers::Remote remote_server(const std::string& url, std::map<std::string, std::string> headers,
                              bool allow_http);

/// The URL of the Rowtalk server that `--server` names: the same, with "/mcp" if it has no path.
/// Throws an `invalid` Error if it is not fit to be sent ROWTALK_TOKEN, or to be shown.
std::string rowtalk_url(const std::string& given, bool allow_http);

/// How to reach that server, with the token from ROWTALK_TOKEN.
servers::Remote remote_rowtalk(const std::string& given, bool allow_http,
                               const Variables& variables);

}  // namespace rowtalk::settings
