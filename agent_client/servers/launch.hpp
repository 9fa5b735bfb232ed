#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/deadline.hpp"

namespace rowtalk::servers {

/// How to start a server, the first time and every time after.
struct Launch {
  std::string program;  ///< A path.
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  ///< All of it: nothing is inherited.
  Seconds timeout{60};     ///< A server that takes longer over one reply has hung.
  bool keeps_data = true;  ///< False if its data ends with its process.
  /// False for a program that is not spoken to on stdin and stdout, and so does not end when they
  /// close. It is stopped by a signal, on Linux even if we are killed, and its stdout joins stderr.
  bool uses_pipes = true;
  std::string folder;  ///< Where it runs. Empty for our own working folder.
};

/// How to reach a server over Streamable HTTP.
struct Remote {
  std::string url;
  std::string shown_url;             ///< Without the parts that may hold a secret.
  std::vector<std::string> headers;  ///< Each is "Name: value".
  std::vector<std::string> secrets;  ///< To blank out if the server's refusal quotes them.
  Seconds timeout{60};               ///< As for a Launch.
};

using Address = std::variant<Launch, Remote>;

}  // namespace rowtalk::servers
