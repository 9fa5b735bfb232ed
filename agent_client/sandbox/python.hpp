#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/deadline.hpp"

namespace rowtalk::sandbox {

/// An installation of Python.
struct Python {
  std::string program;                       ///< The real one, and not a version manager's shim.
  std::vector<std::string> modules;          ///< Its standard library and installed packages.
  std::vector<std::filesystem::path> needs;  ///< All that it has to read.
};

/// Asks `program` where its files are. `environment` is what a shim needs to choose a version.
/// Throws an `invalid` Error if it cannot say.
Python locate_python(const std::string& program, std::map<std::string, std::string> environment,
                     const Cancellation& cancellation);

}  // namespace rowtalk::sandbox
