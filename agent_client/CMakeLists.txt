add_subdirectory(model)
add_subdirectory(servers)
add_subdirectory(settings)
add_subdirectory(agent)
add_subdirectory(terminal)
add_subdirectory(commands)

add_executable(rowtalk main.cpp)
target_link_libraries(rowtalk PRIVATE rowtalk::commands)
