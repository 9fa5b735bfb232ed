# -DROWTALK_SANITIZE=address (with undefined behaviour, and coverage for the fuzzer) or thread.
# Both need clang. scripts/sanitize sets such a build up.

set(ROWTALK_SANITIZE "" CACHE STRING "Build with a sanitizer: address or thread")
if(ROWTALK_SANITIZE STREQUAL "address")
  set(sanitizers address,undefined,float-cast-overflow)
  set(optimisation -O1)
  add_compile_options(-fsanitize=fuzzer-no-link)
elseif(ROWTALK_SANITIZE STREQUAL "thread")
  set(sanitizers thread)
  set(optimisation -O0) # Its tests mostly wait, and this is quicker to build.
elseif(ROWTALK_SANITIZE)
  message(FATAL_ERROR "ROWTALK_SANITIZE must be address or thread.")
else()
  return()
endif()

add_compile_options(-fsanitize=${sanitizers} -fno-sanitize-recover=all ${optimisation}
                    -gline-tables-only -fno-omit-frame-pointer -fdebug-compilation-dir=. -UNDEBUG
                    -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${sanitizers})

# Tests give their children an empty environment, and expect some of them to fail. So the options
# are compiled into every program, and each report goes to a file, where none can be overlooked.
set(options "log_path='${PROJECT_BINARY_DIR}/reports/report':log_exe_name=1:handle_abort=1")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/reports)
file(CONFIGURE OUTPUT sanitizer_options.cpp CONTENT [[
extern "C" {
const char* __asan_default_options() { return "${options}"; }
const char* __ubsan_default_options() { return "${options}:print_stacktrace=1"; }
const char* __tsan_default_options() { return "${options}"; }
// DuckDB's threads keep order by atomics, which cannot be seen in code that is not instrumented.
const char* __tsan_default_suppressions() { return "race:libduckdb.so"; }
}
]])
add_library(sanitizer_options OBJECT ${PROJECT_BINARY_DIR}/sanitizer_options.cpp)
target_compile_options(sanitizer_options PRIVATE -fno-sanitize=all) # It runs before they are ready.
link_libraries(sanitizer_options)
