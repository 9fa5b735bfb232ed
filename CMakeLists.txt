cmake_minimum_required(VERSION 3.22)
project(Rowtalk VERSION 0.1.0 DESCRIPTION "The database agent you can let write" LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Library.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS filesystem OPTIONAL_COMPONENTS process)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

add_subdirectory(protocol)
add_subdirectory(mcp_server)
add_subdirectory(agent_client)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
