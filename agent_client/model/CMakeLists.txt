rowtalk_library(model
  HEADERS data_block.hpp dialect.hpp ending.hpp endpoint.hpp message.hpp model.hpp
          remote_model.hpp reply_assembler.hpp retry.hpp server_info.hpp tool_fallback.hpp
  SOURCES calls_in_text.cpp chat_encoder.cpp complaint.cpp data_block.cpp dialect.cpp encoder.cpp
          ending.cpp endpoint.cpp failure.cpp model.cpp ollama_codec.cpp plain_schema.cpp
          remote_model.cpp server_info.cpp
          reply_assembler.cpp reply_reader.cpp responses_decoder.cpp responses_encoder.cpp retry.cpp
          text_sieve.cpp tool_fallback.cpp
  PUBLIC rowtalk::mcp rowtalk::net
  PRIVATE Boost::headers)
