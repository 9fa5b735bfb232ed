#pragma once

#include <cstddef>

#include "base/error.hpp"

namespace rowtalk {

/// The failure of one of a Write's `statements`, where it has several. Its message does not say
/// which: only the tool that made them knows what the caller would call it.
class StatementError : public Error {
 public:
  StatementError(const Error& cause, size_t index) : Error(cause), index_(index) {}

  size_t index() const { return index_; }

 private:
  size_t index_;
};

}  // namespace rowtalk
