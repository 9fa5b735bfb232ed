// Stands in for llama-server: a scripted model on the port that it is given. It notes how it was
// started in its working folder. The text of its model file, after "GGUF", is its one reply.

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include <fmt/core.h>
#include <unistd.h>

#include "base/text.hpp"
#include "harness/scripted_model.hpp"

using namespace rowtalk;
using namespace rowtalk::test;

int main(int argc, char** argv, char** environment) {
  const std::vector<std::string> arguments(argv, argv + argc);
  const auto option = [&](const char* name) { return *(std::ranges::find(arguments, name) + 1); };
  std::string variables;
  for (; *environment != nullptr; ++environment) variables += fmt::format("{}\n", *environment);
  write_private_file("llama.env", variables);
  write_private_file("llama.arguments", join(arguments, " "));
  write_private_file("llama.pid", std::to_string(::getpid()));

  const std::string model = read_text_file(option("--model"));
  if (!model.starts_with("GGUF")) {
    std::cout << "starting\nerror: invalid magic\nexiting\n";
    return 1;
  }
  const std::string answer = model.substr(4);
  const std::string key = fmt::format("Bearer {}\r\n", std::getenv("LLAMA_API_KEY"));
  std::vector<ModelResponse> script(100, {.make = [&](const ModelRequest& request) {
                                      if (request.head.starts_with("GET /health "))
                                        return ModelResponse{};
                                      if (request.head.find(key) == std::string::npos)
                                        return ModelResponse{.status = 401};
                                      return says(answer);
                                    }});
  script.front() = {.status = 503};  // Still loading.
  const ScriptedModel server(script, std::stoi(option("--port")));
  ::pause();
}
