#include "programs.hpp"

#include "servers/child_process.hpp"

namespace rowtalk::settings {

namespace fs = std::filesystem;

fs::path own_folder(std::string_view argv0) {
  std::error_code error;
  fs::path self = fs::read_symlink("/proc/self/exe", error);
  if (error) self = fs::canonical(argv0, error);
  return self.parent_path();
}

std::string find_program(const std::string& name, std::string_view argv0) {
  const fs::path folder = own_folder(argv0);
  std::error_code error;
  if (!folder.empty() && fs::is_regular_file(folder / name, error)) return folder / name;
  return servers::find_on_path(name);
}

std::map<std::string, std::string> basic_environment(const Variables& variables,
                                                     Variables::Names others) {
  others.insert(others.end(),
                {"HOME", "PATH", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "LD_LIBRARY_PATH"});
  std::map<std::string, std::string> environment;
  for (const std::string_view name : others) {
    if (const auto variable = variables.find({name}, Source::environment)) {
      environment.emplace(variable->name, variable->value);
    }
  }
  return environment;
}

}  // namespace rowtalk::settings
