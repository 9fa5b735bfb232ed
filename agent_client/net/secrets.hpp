#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "net/url.hpp"

/// Servers quote what they were sent in their errors, which go to a log, a person or a model.
namespace rowtalk::net {

/// Adds a key or a password, unless it is so short that it can only be a placeholder.
void add_secret(std::vector<std::string>& secrets, std::string_view secret);

/// Adds a value that could be a key, unless it is short enough to be an ordinary word.
void add_suspect(std::vector<std::string>& secrets, std::string_view value);

/// Whatever could be a key in the password or query of `url`, or in `headers` ("Name: value").
std::vector<std::string> secrets_in(const Url& url, const std::vector<std::string>& headers);

/// `text` with "[key]" for each of `secrets`.
std::string without_secrets(std::string text, std::vector<std::string> secrets);

}  // namespace rowtalk::net
