rowtalk_test(servers
  SOURCES databases_test.cpp host_config_test.cpp other_servers_test.cpp remote_test.cpp
          tool_changes_test.cpp toolbox_test.cpp
  LINK rowtalk::harness rowtalk::settings)
add_dependencies(servers_test rowtalk rowtalk-mcp)
