#pragma once

#include <string>
#include <string_view>

namespace rowtalk {

/// Whether `text` starts with a scheme and "://".
bool is_url(std::string_view text);

/// Whether a URL's parameter of this name holds a password, a client secret or a key.
bool is_secret_parameter(std::string_view name);

/// `url` fit to be shown: without the password after its user name, or any secret parameter. Text
/// that is no URL is returned as it is.
std::string without_password(std::string_view url);

/// `text` as one part of a URL.
std::string percent_encode(std::string_view text);

/// A "%" that starts no escape stands for itself.
std::string percent_decode(std::string_view text);

}  // namespace rowtalk
