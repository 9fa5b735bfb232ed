#include "base/deadline.hpp"

#include "base/error.hpp"

namespace rowtalk {

void Deadline::check() const {
  if (cancelled()) fail(ErrorKind::failed, "Cancelled.");
  if (passed()) fail(ErrorKind::timeout, "Stopped at the time limit of {:g} s.", limit_.count());
}

}  // namespace rowtalk
