# Only the headers of libpq and libpg_query are used here: the libraries are loaded when needed.
pkg_check_modules(libpq REQUIRED libpq>=14)
find_path(LIBPG_QUERY_INCLUDE_DIR pg_query.h REQUIRED)
find_library(LIBPG_QUERY_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}pg_query${CMAKE_SHARED_LIBRARY_SUFFIX} REQUIRED)
# Its name changes with every version, as may its parse trees.
file(REAL_PATH ${LIBPG_QUERY_LIBRARY} libpg_query_file)
string(REGEX MATCH "libpg_query\\.so(\\.[0-9]+)?(\\.[0-9]+)?|[^/]+$" libpg_query_soname ${libpg_query_file})

rowtalk_library(postgres
  HEADERS postgres_engine.hpp
  SOURCES connection.cpp explain.cpp functions.cpp guard.cpp intake.cpp known_reads.cpp libpq.cpp
          link.cpp literals.cpp
          parameters.cpp parser.cpp pipeline.cpp plpgsql.cpp postgres_engine.cpp reads.cpp
          result.cpp sampling.cpp schema.cpp script.cpp secrets.cpp session.cpp types.cpp uses.cpp
          writes.cpp
          write/activity.cpp write/changes.cpp write/finder.cpp write/layout.cpp write/restore.cpp
          write/row_versions.cpp write/schema_change.cpp write/stamps.cpp write/statements.cpp
          write/steps.cpp write/texts.cpp write/tracer.cpp write/transaction.cpp write/trials.cpp
          write/undo_cost.cpp
  PUBLIC rowtalk::engines
  PRIVATE Threads::Threads)
target_include_directories(rowtalk_postgres SYSTEM PRIVATE ${libpq_INCLUDE_DIRS} ${LIBPG_QUERY_INCLUDE_DIR})
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # For libpq to find that of intake.cpp.
  target_link_options(rowtalk_postgres INTERFACE LINKER:--export-dynamic-symbol=recv)
endif()
set_source_files_properties(parser.cpp PROPERTIES
  COMPILE_DEFINITIONS ROWTALK_LIBPG_QUERY_SONAME="${libpg_query_soname}")
