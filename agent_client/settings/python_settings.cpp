#include "settings/python_settings.hpp"

#include "base/error.hpp"
#include "programs.hpp"
#include "servers/child_process.hpp"

namespace rowtalk::settings {

sandbox::Python find_python(const Variables& variables, const Cancellation& cancellation) {
  const std::string program = servers::find_on_path("python3");
  if (program.empty()) {
    fail(ErrorKind::invalid, "There is no python3 on PATH. Install it to use --code or --python.");
  }
  const Variables::Names of_version_managers = {
      "PYENV_ROOT",          "PYENV_VERSION",       "ASDF_DIR",
      "ASDF_DATA_DIR",       "ASDF_PYTHON_VERSION", "MISE_DATA_DIR",
      "MISE_PYTHON_VERSION", "XDG_CONFIG_HOME",     "XDG_DATA_HOME"};
  return sandbox::locate_python(program, basic_environment(variables, of_version_managers),
                                cancellation);
}

}  // namespace rowtalk::settings
