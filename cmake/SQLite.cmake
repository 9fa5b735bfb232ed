# Finds SQLite. The code is compiled against the system's, and runs on that or any later one.
#
# If scripts/install-sqlite has put a current one in lib/rowtalk, the server loads it from there,
# and ROWTALK_OWN_SQLITE is its path. Otherwise the system's is linked statically, which reads rows
# about a tenth faster than its shared library.

file(GLOB ROWTALK_OWN_SQLITE ${PROJECT_BINARY_DIR}/lib/rowtalk/libsqlite3.so.0)
option(ROWTALK_STATIC_SQLITE "Link the system's SQLite statically, if it has such a library" ON)
if(ROWTALK_STATIC_SQLITE AND NOT ROWTALK_OWN_SQLITE AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_library(SQLite3_LIBRARY NAMES libsqlite3.a sqlite3 NO_CACHE)
elseif(ROWTALK_OWN_SQLITE AND SQLite3_LIBRARY MATCHES "\\.a$")
  unset(SQLite3_LIBRARY CACHE) # A static one would never give way to it.
endif()
find_package(SQLite3 3.40 REQUIRED)
find_package(SQLiteCpp REQUIRED)
