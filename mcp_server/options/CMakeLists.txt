# The agent links this too, to take the server's options and pass them on. It needs no database.
rowtalk_library(options
  HEADERS database_option.hpp server_options.hpp toml_library.hpp
  SOURCES database_option.cpp server_options.cpp
  PUBLIC rowtalk::base
  PRIVATE CLI11::CLI11)

# toml++ is used as headers only, which spares every start the loading of one more library.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
target_include_directories(rowtalk_options SYSTEM INTERFACE ${TOMLPLUSPLUS_INCLUDE_DIR})
