#pragma once

#include <string>
#include <string_view>

#include "model/message.hpp"

/// The lines of a saved conversation. Each encoder ends its line. Each decoder throws an Error
/// whose message is a clause about the line.
namespace rowtalk::conversations {

std::string encode_header(const std::string& databases);

/// Returns the databases.
std::string decode_header(std::string_view line);

std::string encode_message(const model::Message& message);
model::Message decode_message(std::string_view line);

}  // namespace rowtalk::conversations
