#include "harness/rig.hpp"

namespace rowtalk::test {

Rig::Rig(const std::vector<ModelResponse>& script)
    : Workspace(
          "CREATE TABLE pets(id INTEGER PRIMARY KEY, name TEXT NOT NULL, note TEXT);"
          "INSERT INTO pets(name) VALUES ('Rex'), ('Tom'), ('Nemo');"),
      model_(script) {}

Command Rig::command(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), program("rowtalk"));
  return {.arguments = std::move(arguments),
          .folder = folder(),
          .environment = {"ROWTALK_MODEL=scripted", "OPENAI_BASE_URL=" + model_origin() + "/v1",
                          std::string("OPENAI_API_KEY=") + kKey, "DATABASE_PATH=test.db"}};
}

Finished Rig::rowtalk(std::vector<std::string> arguments, std::string_view input) const {
  return test::run(command(std::move(arguments)), input);
}

}  // namespace rowtalk::test
