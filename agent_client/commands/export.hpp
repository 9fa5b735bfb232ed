#pragma once

#include <string>

#include "reads.hpp"
#include "session.hpp"

/// Whole results, for files and pipes.
namespace rowtalk::commands {

struct Export {
  Read read;
  std::string file;  ///< Empty for stdout.
  /// table, csv, json or markdown. If empty, the file's extension tells, and stdout gets a table.
  std::string format;
  bool force = false;  ///< Replace the file without asking.
  bool keep_formulas = false;
};

/// Throws an Error if the result is not written whole, and then leaves no file.
void export_rows(Session& session, const Export& request);

Status query(Session& session);

}  // namespace rowtalk::commands
