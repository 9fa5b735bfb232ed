foreach(script locate load shim shim_loops shim_values)
  file(READ ${script}.py ${script}_py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script}.py)
endforeach()
configure_file(scripts.hpp.in generated/scripts.hpp @ONLY)

rowtalk_library(sandbox
  HEADERS functions.hpp interpreter.hpp python.hpp
  SOURCES functions.cpp interpreter.cpp python.cpp
  PUBLIC rowtalk::mcp
  PRIVATE rowtalk::servers rowtalk::stdio)
target_include_directories(rowtalk_sandbox PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# The filters name system calls and their arguments as these two processors have them.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp>=2.5)
  target_sources(rowtalk_sandbox PRIVATE call_filters.cpp file_rules.cpp jail_linux.cpp meter.cpp)
  target_link_libraries(rowtalk_sandbox PRIVATE PkgConfig::seccomp)
  # Only so that it is compiled and linted here too.
  add_library(jail_elsewhere OBJECT jail_elsewhere.cpp)
  target_link_libraries(jail_elsewhere PRIVATE rowtalk::sandbox rowtalk::stdio)
else()
  target_sources(rowtalk_sandbox PRIVATE jail_elsewhere.cpp)
endif()
