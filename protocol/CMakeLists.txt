add_subdirectory(base)
add_subdirectory(mcp)
add_subdirectory(stdio)
add_subdirectory(http)
