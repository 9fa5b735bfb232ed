#include "sandbox/python.hpp"

#include <climits>

#include "base/error.hpp"
#include "base/text.hpp"
#include "scripts.hpp"
#include "servers/child_process.hpp"
#include "stdio/lines.hpp"

namespace rowtalk::sandbox {

Python locate_python(const std::string& program, std::map<std::string, std::string> environment,
                     const Cancellation& cancellation) {
  constexpr Seconds kPatience{60};
  constexpr size_t kMaxQuotedBytes = 500;
  // Not -I, which would hide the packages of `pip install --user`.
  servers::ChildProcess child({.program = program,
                               .arguments = {"-E", "-c", kLocateScript},
                               .environment = std::move(environment)});
  Python python{
      .needs = {"/dev/urandom", "/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo"}};
  stdio::LineReader reader(child.output(), 2 * PATH_MAX);
  const Deadline deadline(kPatience, &cancellation);
  for (stdio::LineReader::Result next{};
       (next = reader.next(deadline)).status != stdio::LineReader::Status::closed;) {
    const size_t space = next.line.find(" /");
    if (space == std::string_view::npos) continue;
    const std::string_view kind = next.line.substr(0, space);
    const std::string path(next.line.substr(space + 1));
    if (kind == "program") python.program = path;
    if (kind == "modules") python.modules.push_back(path);
    if (kind == "program" || kind == "modules" || kind == "reads") python.needs.emplace_back(path);
  }
  if (python.program.empty()) {
    fail(ErrorKind::invalid, "Cannot use {}. {}", program,
         abbreviate(trim(child.take_errors()), kMaxQuotedBytes));
  }
  return python;
}

}  // namespace rowtalk::sandbox
