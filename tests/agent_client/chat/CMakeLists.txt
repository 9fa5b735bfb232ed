rowtalk_test(chat
  SOURCES answers_test.cpp completion_test.cpp prompt_test.cpp slash_test.cpp
  LINK rowtalk::harness)
add_dependencies(chat_test rowtalk rowtalk-mcp)
