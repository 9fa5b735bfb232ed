rowtalk_library(support
  HEADERS checks.hpp child.hpp server.hpp wire.hpp workspace.hpp
  SOURCES child.cpp doctest_main.cpp server.cpp workspace.cpp
  PUBLIC rowtalk::stdio doctest::doctest
  PRIVATE SQLiteCpp)
target_compile_definitions(rowtalk_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
set_source_files_properties(child.cpp PROPERTIES COMPILE_DEFINITIONS
  "ROWTALK_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\";ROWTALK_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
