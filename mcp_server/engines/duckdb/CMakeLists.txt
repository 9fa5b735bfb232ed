rowtalk_library(duckdb
  HEADERS api.hpp duckdb_engine.hpp
  SOURCES allocations.cpp api.cpp cells.cpp connection.cpp database.cpp duckdb_engine.cpp
          errors.cpp params.cpp reads.cpp sampling.cpp schema.cpp types.cpp view_sources.cpp
          visibility.cpp
  PUBLIC rowtalk::engines
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # For libduckdb to find those of allocations.cpp in place of its own. The last are new and delete.
  foreach(symbol _ZN6duckdb* _Znwm _ZdlPv _ZdlPvm)
    target_link_options(rowtalk_duckdb INTERFACE LINKER:--export-dynamic-symbol=${symbol})
  endforeach()
endif()
if(ROWTALK_SANITIZE)
  target_compile_definitions(rowtalk_duckdb PUBLIC ROWTALK_SANITIZED)
endif()
