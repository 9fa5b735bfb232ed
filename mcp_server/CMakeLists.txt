add_subdirectory(options)
add_subdirectory(engines)
add_subdirectory(policy)
add_subdirectory(schema)
add_subdirectory(changes)
add_subdirectory(tools)

set(demo ${PROJECT_SOURCE_DIR}/data/demo.sql)
file(READ ${demo} DEMO_SQL)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${demo})
configure_file(demo_sql.hpp.in generated/demo_sql.hpp @ONLY)

add_executable(rowtalk-mcp database_sources.cpp drivers.cpp http_service.cpp main.cpp service.cpp)
target_include_directories(rowtalk-mcp PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(rowtalk-mcp
  PRIVATE rowtalk::duckdb rowtalk::http rowtalk::options rowtalk::policy rowtalk::postgres
          rowtalk::sqlite rowtalk::stdio rowtalk::tools CLI11::CLI11)
if(ROWTALK_OWN_SQLITE)
  # The second is the package's, for a root with no /proc, where $ORIGIN is unknown.
  set_target_properties(rowtalk-mcp PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                        INSTALL_RPATH "$ORIGIN/../lib/rowtalk;/usr/lib/rowtalk")
endif()

# To load libstdc++, or fmt which needs it, takes a third of the time of a start and 1.5 MB.
option(ROWTALK_STATIC_RUNTIME "Link libstdc++ and fmt 9 statically into the server" ON)
if(ROWTALK_STATIC_RUNTIME AND NOT ROWTALK_SANITIZE AND CMAKE_SYSTEM_NAME STREQUAL "Linux"
   AND fmt_VERSION_MAJOR EQUAL 9)
  target_sources(rowtalk-mcp PRIVATE fmt_library.cpp)
  target_link_options(rowtalk-mcp PRIVATE -static-libstdc++ LINKER:--as-needed)
endif()
