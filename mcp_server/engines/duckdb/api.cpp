#include "duckdb/api.hpp"

#include "engines/shared_library.hpp"

namespace rowtalk::duckdb {
namespace {

c::Functions load() {
  const SharedLibrary library({
      .purpose = "DuckDB",
#ifdef __APPLE__
      .sonames = {"@executable_path/../duckdb/lib/libduckdb.dylib", "libduckdb.dylib"},
#else
      .sonames = {"$ORIGIN/../duckdb/lib/libduckdb.so", "libduckdb.so"},
#endif
      .variable = "ROWTALK_LIBDUCKDB",
      .how_to_install = "run Rowtalk's scripts/install-duckdb, or install libduckdb 1.5",
  });
  c::Functions functions{};
#define ROWTALK_BIND(Returned, name, parameters) library.bind(functions.name, "duckdb_" #name);
  ROWTALK_DUCKDB_FUNCTIONS(ROWTALK_BIND)
#undef ROWTALK_BIND
  return functions;
}

}  // namespace

const c::Functions& api() {
  static const c::Functions kFunctions = load();
  return kFunctions;
}

}  // namespace rowtalk::duckdb
