rowtalk_library(harness
  HEADERS pseudo_terminal.hpp rig.hpp scripted_model.hpp waiting.hpp
  SOURCES pseudo_terminal.cpp rig.cpp scripted_model.cpp waiting.cpp
  PUBLIC rowtalk::support)

add_executable(fake_llama_server fake_llama_server.cpp)
target_link_libraries(fake_llama_server PRIVATE rowtalk::harness)
set_target_properties(fake_llama_server PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
