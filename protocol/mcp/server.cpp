#include "mcp/server.hpp"

#include "open_questions.hpp"
#include "progress.hpp"

namespace rowtalk::mcp {

Server::Server(Options options, ToolSet& tools, Library* library)
    : options_(std::move(options)),
      tools_(tools),
      library_(library),
      progress_clock_(std::make_unique<ProgressClock>()),
      open_questions_(std::make_unique<OpenQuestions>(options_.question_lifetime)) {}

Server::~Server() = default;

}  // namespace rowtalk::mcp
