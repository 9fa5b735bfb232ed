rowtalk_library(settings
  HEADERS database_settings.hpp dotenv.hpp local_settings.hpp mcp_config.hpp model_settings.hpp
          python_settings.hpp remote_settings.hpp server_settings.hpp variables.hpp
  SOURCES database_settings.cpp dotenv.cpp local_settings.cpp mcp_config.cpp model_extras.cpp
          model_settings.cpp programs.cpp providers.cpp python_settings.cpp remote_settings.cpp
          server_settings.cpp variables.cpp
  PUBLIC rowtalk::local rowtalk::options rowtalk::sandbox
  PRIVATE rowtalk::net)
