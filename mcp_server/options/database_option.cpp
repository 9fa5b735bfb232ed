#include "options/database_option.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/address.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace rowtalk {

DatabaseOption DatabaseOption::parse(const std::string& text) {
  const auto end = std::ranges::find_if(
      text, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_'; });
  const bool is_named = end != text.begin() && end != text.end() && *end == '=' &&
                        std::isdigit(static_cast<unsigned char>(text[0])) == 0;
  DatabaseOption option{"", text};
  if (is_named) option = {{text.begin(), end}, {end + 1, text.end()}};
  refuse_near_url(option.address);
  return option;
}

void refuse_near_url(const std::string& address) {
  std::error_code ignored;
  if (is_url(trim(address)) || std::filesystem::exists(address, ignored)) return;
  const std::string text = ascii_lower(address);
  for (const char* sign : {"://", "postgres:", "postgresql:", "password=", "password =", "dbname=",
                           " host=", " user="}) {
    if (text.find(sign) == std::string::npos) continue;
    fail(ErrorKind::invalid,
         "A database's address is neither a file nor a URL. For PostgreSQL, write "
         "postgresql://USER@HOST:PORT/DATABASE, with nothing before it.");
  }
}

}  // namespace rowtalk
