#include "libpq.hpp"

#include "engines/shared_library.hpp"

namespace rowtalk::postgres {
namespace {

Libpq load() {
  const SharedLibrary library({"PostgreSQL",
                               {"libpq.so.5", "libpq.5.dylib"},
                               "ROWTALK_LIBPQ",
                               "install libpq 14 or later (on Debian, the package libpq5)"});
  Libpq functions{};
#define ROWTALK_BIND(name) library.bind(functions.name, #name);
  ROWTALK_LIBPQ_FUNCTIONS(ROWTALK_BIND)
#undef ROWTALK_BIND
  if (functions.PQlibVersion() >= 170000) {
    library.bind(functions.PQcancelCreate, "PQcancelCreate");
    library.bind(functions.PQcancelBlocking, "PQcancelBlocking");
    library.bind(functions.PQcancelFinish, "PQcancelFinish");
  }
  // With no hook, OpenSSL asks for a key's passphrase on the terminal, or else reads it from stdin,
  // where the requests are. This one gives `sslpassword`, or nothing.
  functions.PQsetSSLKeyPassHook_OpenSSL(functions.PQdefaultSSLKeyPassHook_OpenSSL);
  return functions;
}

}  // namespace

const Libpq& pq() {
  static const Libpq kFunctions = load();
  return kFunctions;
}

}  // namespace rowtalk::postgres
