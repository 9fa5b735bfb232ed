#include "engines/shared_library.hpp"

#include <cstdlib>
#include <vector>

#include <dlfcn.h>

#include "base/error.hpp"

namespace rowtalk {

SharedLibrary::SharedLibrary(const Request& request)
    : advice_(fmt::format("To use {}, {}, or set {} to the library's path.", request.purpose,
                          request.how_to_install, request.variable)) {
  std::vector<const char*> files = request.sonames;
  if (const char* chosen = std::getenv(request.variable); chosen != nullptr && *chosen != '\0') {
    files = {chosen};
  }
  std::string cause;
  for (const char* file : files) {
    file_ = file;
    handle_ = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (cause.empty()) cause = dlerror();
  }
  fail(ErrorKind::failed, "A library cannot be loaded ({}). {}", cause, advice_);
}

void* SharedLibrary::address_of(const char* name) const {
  if (void* address = dlsym(handle_, name)) return address;
  fail(ErrorKind::failed, "{} lacks {}: it is too old, or another library. {}", file_, name,
       advice_);
}

}  // namespace rowtalk
