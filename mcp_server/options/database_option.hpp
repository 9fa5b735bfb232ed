#pragma once

#include <string>
#include <string_view>

namespace rowtalk {

/// Before the name of a variable, makes the address that is held in it. That keeps a password off
/// the command line, which every user of a machine can read.
inline constexpr std::string_view kVariableScheme = "env://";

/// The value of `--db`: `[NAME=]DATABASE`.
struct DatabaseOption {
  std::string name;  ///< Empty if none was given.
  std::string address;

  static DatabaseOption parse(const std::string& text);
  std::string text() const { return name.empty() ? address : name + '=' + address; }
};

/// Throws if a database's address names no file, and looks like JDBC's form, libpq's keywords or a
/// URL still in its quotes. Taken for a file's name, it would be repeated with its password.
void refuse_near_url(const std::string& address);

}  // namespace rowtalk
