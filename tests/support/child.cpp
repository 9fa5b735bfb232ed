#include "support/child.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <utility>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"

namespace rowtalk::test {
namespace {

constexpr Seconds kPatience{60};

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail(ErrorKind::failed, "{}", last_system_error());
    read = Descriptor(ends[0]);
    write = Descriptor(ends[1]);
  }

  Descriptor read;
  Descriptor write;
};

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& each : strings) pointers.push_back(each.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::string program(const std::string& name) { return ROWTALK_BIN_DIR "/" + name; }

std::filesystem::path source_file(const std::string& relative) {
  return std::filesystem::path(ROWTALK_SOURCE_DIR) / relative;
}

Child::Child(const Command& command) {
  Command own = command;
  const auto is_path = [](const std::string& entry) { return entry.starts_with("PATH="); };
  if (std::ranges::none_of(own.environment, is_path)) {
    own.environment.emplace_back("PATH=/usr/bin:/bin");
  }
  if (const char* libraries = std::getenv("ROWTALK_TEST_LIBRARIES")) {
    own.environment.push_back(std::string("LD_LIBRARY_PATH=") + libraries);
  }
  own.environment.push_back("HOME=" + command.folder.string());
  const std::vector<char*> arguments = pointers_to(own.arguments);
  const std::vector<char*> environment = pointers_to(own.environment);
  Pipe in;
  Pipe out;
  const Descriptor err = open_private_file(log_folder_.path() / "stderr");

  pid_ = ::fork();
  if (pid_ == 0) {
    ::setsid();
    std::signal(SIGPIPE, SIG_DFL);
    ::dup2(in.read.get(), STDIN_FILENO);
    ::dup2(out.write.get(), STDOUT_FILENO);
    ::dup2(err.get(), STDERR_FILENO);
    if (::chdir(own.folder.c_str()) == 0)
      ::execve(arguments[0], arguments.data(), environment.data());
    ::_exit(127);
  }
  input_ = std::move(in.write);
  output_ = std::move(out.read);
  ::fcntl(input_.get(), F_SETFL, O_NONBLOCK);
  reader_.emplace(output_.get(), size_t{1} << 30);
}

Child::~Child() {
  if (pid_ <= 0) return;
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool Child::write_line(std::string_view line) {
  return stdio::write_line(input_.get(), line, Deadline(kPatience));
}

std::optional<std::string> Child::read_line() {
  const auto [status, line] = reader_->next(Deadline(kPatience));
  if (status != stdio::LineReader::Status::line) return std::nullopt;
  return std::string(line);
}

std::string Child::errors() const {
  std::ostringstream text;
  text << std::ifstream(log_folder_.path() / "stderr").rdbuf();
  return text.str();
}

void Child::signal(int number) const {
  if (pid_ > 0) ::kill(pid_, number);
}

Finished Child::finish() {
  input_ = Descriptor();
  std::string out;
  while (const auto line = read_line()) out += *line + '\n';
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out, errors()};
}

Finished run(const Command& command, std::string_view input) {
  Child child(command);
  if (!input.empty()) child.write_line(input);
  return child.finish();
}

}  // namespace rowtalk::test
