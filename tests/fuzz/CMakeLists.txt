add_library(fuzz_targets OBJECT agent_targets.cpp client_targets.cpp engine_targets.cpp
                                model_targets.cpp protocol_targets.cpp server_targets.cpp target.cpp)
# Many parsers are private to their library, so their headers are named by path.
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_targets
  PUBLIC rowtalk::agent rowtalk::charts rowtalk::conversations rowtalk::http rowtalk::postgres
         rowtalk::settings rowtalk::sqlite rowtalk::terminal rowtalk::tools)

rowtalk_test(fuzz_seeds SOURCES seeds_test.cpp LINK fuzz_targets)

# Every build compiles this, though only one can link it.
add_library(fuzz_driver OBJECT fuzzer.cpp mutator.cpp)
target_link_libraries(fuzz_driver PRIVATE rowtalk::engines)

if(ROWTALK_SANITIZE STREQUAL "address")
  # The linker takes these files' copies of the templates that the parsers use, so they are built as
  # the parsers are. Without SHELL:, CMake would drop -O1 as a repetition.
  foreach(library fuzz_targets fuzz_driver)
    target_compile_options(${library} PRIVATE "SHELL:-O1 -fsanitize=undefined,fuzzer-no-link")
  endforeach()
  add_executable(fuzzer EXCLUDE_FROM_ALL)
  target_link_libraries(fuzzer PRIVATE fuzz_targets fuzz_driver -fsanitize=fuzzer)
endif()
