#pragma once

#include "base/error.hpp"

namespace rowtalk {

/// From Trial::commit, in a database that cannot commit during a read and that shuts out new reads
/// while a commit waits. Nothing was committed. Drop the Trial, which lets them in, and try later.
class ReadersInTheWay : public Error {
 public:
  explicit ReadersInTheWay(const std::string& message) : Error(ErrorKind::busy, message) {}
};

}  // namespace rowtalk
