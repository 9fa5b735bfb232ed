#pragma once

#include "harness/rig.hpp"

namespace rowtalk::test {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

inline const std::string kModel = "GGUFI am local.";
inline const ModelResponse kWhole{.body = kModel};

inline ModelResponse listing(const std::string& version = "v1") {
  Json files;
  for (const char* path : {"README.md", "a-F16.gguf", "a-00001-of-00002-Q4_K_M.gguf",
                           "mmproj-Q4_K_M.gguf", "tiny-Q4_K_M.gguf", "tiny-Q8_0.gguf"}) {
    files.push_back({{"path", path}, {"size", kModel.size()}, {"oid", version}});
  }
  return {.body = dump(files)};
}

/// A computer with no model set, a stand-in for llama-server on PATH, and a hub that plays the
/// script. `rowtalk` is a copy, so that a real llama-server beside the built one is not found.
class Laptop : public Rig {
 public:
  explicit Laptop(const std::vector<ModelResponse>& hub = {}) : Rig(hub) {
    write("tiny.gguf", kModel);
    for (const char* name : {"bin", "path"}) fs::create_directory(folder() / name);
    fs::copy_file(program("rowtalk"), folder() / "bin/rowtalk");
    fs::create_symlink(program("rowtalk-mcp"), folder() / "bin/rowtalk-mcp");
    fs::create_symlink(ROWTALK_FAKE_LLAMA_SERVER, folder() / "path/llama-server");
  }

  Command local(Words arguments, const Words& variables = {}) const {
    Command result = command(std::move(arguments));
    result.arguments[0] = folder() / "bin/rowtalk";
    result.environment = {"DATABASE_PATH=test.db", "HF_ENDPOINT=" + model_origin(),
                          "PATH=" + (folder() / "path").string()};
    result.environment.insert(result.environment.end(), variables.begin(), variables.end());
    return result;
  }

  Finished ask(Words options, const Words& variables = {}) const {
    options.insert(options.end(), {"ask", "Hello"});
    return test::run(local(std::move(options), variables));
  }

  std::string noted(const std::string& what) const {
    return read_text_file(folder() / ("llama." + what));
  }

  /// A process that has ended, collected or not, has no program.
  bool llama_runs() const { return fs::exists("/proc/" + noted("pid") + "/exe"); }
};

inline const Words kFromFile = {"--model", "local/tiny.gguf"};
inline const Words kFromHub = {"--model", "local/me/tiny", "--download"};

}  // namespace rowtalk::test
