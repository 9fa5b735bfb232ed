#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace rowtalk {

/// Gives freed memory back to the system. By itself, glibc keeps all that lies below a live block.
inline void return_freed_memory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

}  // namespace rowtalk
