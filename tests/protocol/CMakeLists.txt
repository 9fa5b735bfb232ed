rowtalk_test(protocol SOURCES address_test.cpp base_test.cpp client_test.cpp session_test.cpp stdio_test.cpp)
add_subdirectory(http)
