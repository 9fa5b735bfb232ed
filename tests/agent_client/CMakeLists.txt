add_subdirectory(harness)
add_subdirectory(chat)
add_subdirectory(rows)
add_subdirectory(servers)
add_subdirectory(sandbox)
add_subdirectory(terminal)

rowtalk_test(agent_client
  SOURCES agent/agent_test.cpp agent/small_model_test.cpp agent/truthfulness_test.cpp
          agent/dialogue_test.cpp agent/grounding_test.cpp
          agent/sql_in_text_test.cpp commands/commands_test.cpp commands/to_sql_test.cpp
          commands/doctor_test.cpp commands/export_test.cpp
          commands/saved_conversation_test.cpp local/hub_test.cpp
          local/local_model_test.cpp net/event_stream_test.cpp model/remote_model_test.cpp
          model/connection_test.cpp model/odd_replies_test.cpp model/odd_demands_test.cpp
          model/responses_test.cpp model/reply_assembler_test.cpp model/tool_fallback_test.cpp
          model/calls_in_text_test.cpp model/provider_errors_test.cpp model/ollama_test.cpp
          settings/dotenv_test.cpp settings/model_settings_test.cpp terminal/terminal_test.cpp
  LINK rowtalk::agent rowtalk::harness rowtalk::settings)
add_dependencies(agent_client_test fake_llama_server rowtalk rowtalk-mcp)
set_source_files_properties(local/hub_test.cpp local/local_model_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "ROWTALK_FAKE_LLAMA_SERVER=\"$<TARGET_FILE:fake_llama_server>\"")
