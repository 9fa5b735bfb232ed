rowtalk_library(base
  HEADERS address.hpp base64.hpp deadline.hpp error.hpp files.hpp heap.hpp json.hpp json_fwd.hpp
          json_text.hpp log.hpp nearest.hpp random.hpp text.hpp version.hpp writing.hpp
  SOURCES address.cpp base64.cpp deadline.cpp error.cpp files.cpp json.cpp json_parser.cpp
          json_text.cpp log.cpp nearest.cpp random.cpp text.cpp writing.cpp
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::headers PkgConfig::utf8proc spdlog::spdlog_header_only)
target_compile_definitions(rowtalk_base PUBLIC ROWTALK_VERSION="${PROJECT_VERSION}")
