#include <csignal>
#include <cstdlib>
#include <fstream>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.hpp"
#include "box.hpp"
#include "harness/waiting.hpp"
#include "support/checks.hpp"
#include "support/child.hpp"
#include "support/workspace.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kGone = "all its variables, imports and files are gone";

/// Code with every import that it could want, so that only the kernel stands in its way.
class Unchecked : public Box {
 public:
  explicit Unchecked(sandbox::Interpreter::Settings settings = allowing({}))
      : Box(with_imports(std::move(settings))) {
    REQUIRE(run(R"(
import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, threading, time
libc = ctypes.CDLL(None, use_errno=True)
def raw(*words):
    if libc.syscall(*(ctypes.c_long(w) if isinstance(w, int) else w for w in words)) < 0:
        raise OSError(ctypes.get_errno(), "refused")
)") == "");
  }

  void set(const std::string& name, const Json& value) {
    REQUIRE(run(name + " = " + dump(value)) == "");
  }

  void check_refused(const std::vector<std::string>& attempts) {
    for (const std::string& attempt : attempts) {
      CAPTURE(attempt);
      CHECK(run(attempt) == Mentions{"PermissionError"});
    }
  }

 private:
  static sandbox::Interpreter::Settings with_imports(sandbox::Interpreter::Settings settings) {
    settings.imports = {"ctypes", "fcntl",   "mmap",     "os",         "resource", "signal",
                        "socket", "sqlite3", "tempfile", "subprocess", "threading"};
    return settings;
  }
};

std::string raw(long call, const std::string& arguments) {
  return fmt::format("raw({}, {})", call, arguments);
}

std::string status_of(const std::string& file) {
  struct stat status{};
  REQUIRE(::stat(file.c_str(), &status) == 0);
  return fmt::format("{} {} {} {}.{}", status.st_size, status.st_mode, status.st_nlink,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/// The state that the kernel gives for a process: R, S, T, Z, or nothing if there is none.
std::string state_of(const std::string& pid) {
  std::string word;
  std::ifstream("/proc/" + pid + "/stat") >> word >> word >> word;
  return word;
}

TEST_CASE("code can neither read nor change a file outside its scratch folder") {
  const Workspace workspace("CREATE TABLE t(x); INSERT INTO t VALUES ('private')");
  Unchecked box;
  box.set("folder", workspace.folder());
  for (const std::string& file : {workspace.database(), workspace.write(".env", "KEY=private")}) {
    const std::string before = status_of(file);
    box.set("file", file);
    box.check_refused({"open(file)",
                       "open(file, 'a')",
                       "open(file, 'w')",
                       "os.open(file, os.O_RDONLY | os.O_TRUNC)",
                       "os.open(file, 3 | os.O_TRUNC)",
                       "os.open(file, 3)",
                       "os.open(file, os.O_PATH)",
                       "os.truncate(file, 0)",
                       "os.chmod(file, 0o777)",
                       "os.chown(file, os.getuid(), -1)",
                       "os.utime(file, (0, 0))",
                       "os.setxattr(file, 'user.x', b'1')",
                       "os.listxattr(file)",
                       "os.unlink(file)",
                       "os.rename(file, file + '2')",
                       "os.link(file, 'mine')",
                       "os.symlink(file, 'mine')",
                       "open('/proc/self/root' + file)",
                       "open(os.path.relpath(file))",
                       raw(SYS_openat2, "-100, file.encode(), bytes(24), 24")});
    CHECK(box.run("os.rename(file, 'mine')") == Mentions{"Error"});
    CHECK(box.run("open('mine', 'w').close(); os.rename('mine', file)") == Mentions{"Error"});
    CHECK(status_of(file) == before);
  }
  box.check_refused({"os.listdir(folder)", "open(folder + '/new', 'w')",
                     "os.open(folder + '/new', os.O_RDONLY | os.O_CREAT)",
                     "os.open(folder, os.O_WRONLY | os.O_TMPFILE)", "os.mkdir(folder + '/new')",
                     "os.mkfifo(folder + '/new')"});
  CHECK(!fs::exists(workspace.folder() / "new"));
}

TEST_CASE("a readable library cannot be changed, and keeps its secrets") {
  const Workspace library("CREATE TABLE t(x)");
  fs::create_directories(library.folder() / "app");
  const std::string module = library.write("app/module.py", "public");
  library.write("test.db-wal", "private");
  library.write("app/.env", "private");
  fs::create_symlink(library.database(), library.folder() / "alias");
  auto settings = allowing({});
  settings.python.needs.push_back(library.folder());
  settings.secrets = {library.folder() / "alias", library.folder() / "app/.env"};
  Unchecked box(settings);
  library.write("test.db-journal", "made later");
  box.set("folder", library.folder());
  box.set("module", module);
  const std::string before = status_of(module);

  CHECK(box.run("opened = os.open(module, os.O_RDONLY); os.read(opened, 99)") == "b'public'\n");
  box.check_refused({"open(folder + '/test.db')", "open(folder + '/test.db-wal')",
                     "open(folder + '/test.db-journal')", "open(folder + '/alias')",
                     "open(folder + '/app/.env')", "open(module, 'a')",
                     "os.open(module, os.O_RDONLY | os.O_TRUNC)", "os.fchmod(opened, 0o777)",
                     "os.utime(opened)", "open(f'/proc/self/fd/{opened}', 'w')",
                     "fcntl.ioctl(opened, 0x40086602, bytes(8))  # FS_IOC_SETFLAGS"});
  CHECK(status_of(module) == before);
}

TEST_CASE("the scratch folder works, and goes with the interpreter") {
  std::string folder;
  {
    Unchecked box;
    CHECK(box.run(R"py(
import sqlite3, tempfile
os.makedirs("a/b")
with open("a/b/note", "w") as note: note.write("kept")
os.rename("a/b/note", "a/b/moved")
with tempfile.TemporaryFile() as nameless: nameless.write(b"x")
sqlite3.connect("own.db").executescript("CREATE TABLE t(x); INSERT INTO t VALUES (1)")
open("a/b/moved").read())py") == "kept\n");
    box.check_refused({"os.mkdir('shut', 0)"});
    folder = box.run("print(os.getcwd(), end='')");
    CHECK(fs::exists(folder + "/own.db"));
  }
  CHECK(!fs::exists(folder));
}

TEST_CASE("code sees no key, descriptor, terminal or privilege of its parent's") {
  const Workspace workspace;
  const Descriptor inheritable(::open(workspace.write(".env", "KEY=private").c_str(), O_RDONLY));
  ::setenv("ROWTALK_TEST_KEY", "private", 1);
  Unchecked box;
  ::unsetenv("ROWTALK_TEST_KEY");
  box.set("parent", ::getpid());
  box.set("held", inheritable.get());
  CHECK(box.run("dict(os.environ), ctypes.POINTER(ctypes.c_char_p).in_dll(libc, 'environ')[0]") ==
        "({}, None)\n");
  CHECK(box.run(R"(
def is_open(number):
    try: return bool(os.fstat(number))
    except OSError: return False
[each for each in range(5, 256) if is_open(each)], os.readlink('/proc/self/fd/4'))") ==
        "([], '/dev/null')\n");
  CHECK(box.run("header, sets = (ctypes.c_int * 2)(0x20080522, 0), (ctypes.c_int * 6)()\n" +
                raw(SYS_capget, "header, sets") + "\nany(sets)") == "False\n");
  box.check_refused({"open(f'/proc/{parent}/environ')", "open(f'/proc/{parent}/cmdline')",
                     "open(f'/proc/{parent}/mem')", "open(f'/proc/{parent}/fd/{held}')",
                     "os.listdir('/proc')", "open('/dev/tty')", "fcntl.ioctl(1, 0x5413, bytes(8))",
                     raw(SYS_keyctl, "0, -2, 0")});
}

TEST_CASE("code cannot create a socket, or reach the kernel's other channels") {
  Unchecked().check_refused({"socket.socket()", "socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)",
                             "socket.socket(socket.AF_UNIX)",
                             "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)",
                             "socket.socketpair()", "os.memfd_create('x')", "os.pipe()",
                             raw(SYS_io_uring_setup, "1, ctypes.create_string_buffer(120)"),
                             raw(SYS_shmget, "0, 4096, 0o600"), raw(SYS_msgget, "0, 0o600"),
                             raw(SYS_semget, "0, 1, 0o600"), raw(SYS_inotify_init1, "0"),
                             raw(SYS_userfaultfd, "1"), raw(SYS_unshare, "0x10000000")});
}

TEST_CASE("code can start threads, but neither start nor touch a process") {
  const Workspace workspace;
  Child bystander({.arguments = {"/bin/cat"}, .folder = workspace.folder()});
  Unchecked box;
  box.set("other", bystander.pid());
  box.set("python", allowing({}).python.program);
  box.check_refused(
      {"os.fork()", "subprocess.run([python, '-V'])", "os.posix_spawn(python, [python, '-V'], {})",
       "os.execv(python, ['x', '-V'])", raw(SYS_execveat, "-100, python.encode(), 0, 0, 0"),
       raw(SYS_clone, "17, 0, 0, 0, 0"), "os.kill(other, signal.SIGKILL)",
       raw(SYS_tgkill, "other, other, 9"), raw(SYS_pidfd_open, "other, 0"),
       raw(SYS_ptrace, "16, other, 0, 0"), raw(SYS_process_vm_readv, "other, 0, 0, 0, 0, 0"),
       "fcntl.fcntl(0, fcntl.F_SETOWN, other)",
       "resource.prlimit(other, resource.RLIMIT_NOFILE, (0, 0))",
       "os.setpriority(os.PRIO_PROCESS, other, 19)", "os.sched_setaffinity(other, {0})"});
  CHECK(box.run(raw(SYS_clone3, "bytes(88), 88")) == Mentions{"Errno 38"});
  CHECK(bystander.write_line("unharmed"));
  CHECK(bystander.read_line() == "unharmed");

  CHECK(box.run(R"(
started = 0
while True:
    thread = threading.Thread(target=int)
    thread.start()
    thread.join()
    started += 1)") == Mentions{"can't start new thread"});
  CHECK(box.run("started") == "1000\n");
}

TEST_CASE("code cannot outlast its time") {
  auto settings = allowing({"os", "signal", "time"});
  settings.timeout = Seconds(0.3);
  Box box(settings);
  for (const char* runaway :
       {"while True: pass", "import time\ntime.sleep(1000)", "9 ** 9 ** 9",
        "import signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\nwhile True: pass",
        "import os\nwhile True: os.write(3, b'x' * 4096)",
        R"(import os
while True: os.write(3, b'{"tool":"x","arguments":{}}\n' * 100))"}) {
    CAPTURE(runaway);
    const std::string said = box.run(runaway);
    CHECK(said == Mentions{"The code ran for over 0.3 seconds."});
    CHECK(said == Mentions{kGone});
  }
}

TEST_CASE("a thread that is left behind stands still between blocks and during calls") {
  auto settings = allowing({});
  settings.functions = sandbox::functions_for(std::vector<mcp::Tool>{{.name = "wait"}}, 0);
  Unchecked box(settings);
  const std::string pid = box.run(R"(
def spin():
    while True: pass
threading.Thread(target=spin).start()
print(os.getpid(), end=""))");
  const auto is_frozen = [&] { return state_of(pid) == "T"; };
  wait_until(is_frozen);
  box.host = [&](const std::string&, const std::string&) {
    wait_until(is_frozen);
    return mcp::ToolResult{"waited"};
  };
  CHECK(box.run("wait()") == "waited\n");
  box.check_refused({raw(SYS_timer_create, "0, 0, ctypes.create_string_buffer(8)"),
                     raw(SYS_prctl, "1, 0, 0, 0, 0")});
}

TEST_CASE("the interpreter dies with the process that started it") {
  const Workspace workspace;
  const fs::path note = workspace.folder() / "pid";
  const pid_t parent = ::fork();
  if (parent == 0) {
    ::setenv("TMPDIR", workspace.folder().c_str(), 1);
    Box box(allowing({"os"}));
    std::ofstream(note) << box.run("import os\nprint(os.getpid(), end='')");
    ::raise(SIGKILL);
  }
  ::waitpid(parent, nullptr, 0);
  const std::string pid = read_text_file(note);
  REQUIRE(std::stoi(pid) > 0);
  wait_until([&] { return state_of(pid).empty() || state_of(pid) == "Z"; });
}

TEST_CASE("code cannot exceed its memory, or raise a limit") {
  Unchecked box;
  CHECK(box.run("kept = 1; bytearray(3 << 30)") == Mentions{"MemoryError"});
  CHECK(box.run("[mmap.mmap(-1, 1 << 28, mmap.MAP_PRIVATE) for _ in range(9)]") ==
        Mentions{"Cannot allocate memory"});
  CHECK(box.run("resource.setrlimit(resource.RLIMIT_AS, (-1, -1))") == Mentions{"not allowed"});
  box.check_refused({"mmap.mmap(-1, 4096, mmap.MAP_SHARED)"});
  CHECK(box.run("kept") == "1\n");
}

TEST_CASE("code cannot exceed its disk, in one file or many, named or not") {
  Unchecked box;
  CHECK(box.run("with open('big', 'wb') as big: big.seek(64 << 20); big.write(b'x')") ==
        Mentions{"File too large"});
  box.set("file", "file");
  REQUIRE(box.run("opened = os.open(file, os.O_RDWR | os.O_CREAT); os.ftruncate(opened, 9)") == "");
  box.check_refused({"os.posix_fallocate(opened, 0, 1 << 20)", "mmap.mmap(opened, 9)",
                     "os.writev(opened, [b'x'])", "os.sendfile(opened, opened, 0, 1)",
                     "os.dup2(opened, 1)", "os.close(1)", raw(SYS_close, "1 + (1 << 32)")});
  CHECK(box.run(R"(
written = 0
for name in map(str, range(400)):
    opened = os.open(name, os.O_WRONLY | os.O_CREAT)
    os.unlink(name)
    written += os.write(opened, bytes(2 << 20))
    os.close(opened))") == Mentions{"Disk quota exceeded"});
  CHECK(box.run("240 << 20 < written <= 256 << 20") == "True\n");

  Unchecked names;
  CHECK(names.run("for n in range(5000): open(str(n), 'w').close()") ==
        Mentions{"Disk quota exceeded"});
  CHECK(names.run("n") == "4096\n");
}

TEST_CASE("output is capped, and a flood of it is stopped") {
  Unchecked box;
  const std::string cut = box.run("print('start' + 'é' * 100_000 + 'end')");
  CHECK(cut.size() <= 16'000);
  CHECK(cut.starts_with("starté"));
  CHECK(cut.ends_with("éend\n"));
  CHECK(cut == Mentions{"é\n… 184070 bytes left out. Print less. …\né"});
  CHECK(box.run("while True: os.write(2, bytes(1 << 20))") == Mentions{"File too large"});
  CHECK(box.run("print('again')") == "again\n");
}

TEST_CASE("whatever the interpreter sends or does, the next block runs") {
  Box box(allowing({"ctypes", "os"}));
  for (const char* line :
       {"b'hello'", "b'[]'", R"(b'{"tool":1,"arguments":{}}')", R"(b'{"tool":"x","arguments":[]}')",
        "b'[' * 100_000", "b'x' * (17 << 20)", R"(b'{"problem":"\xff"}')"}) {
    CAPTURE(line);
    CHECK(box.run(fmt::format("import os\nos.write(3, {} + b'\\n')", line)) == Mentions{kGone});
  }
  CHECK(box.run("import os\nprint('before')\nos._exit(7)") ==
        Mentions{"before\nPython ended (exit status 7)."});
  CHECK(box.run("import ctypes\nctypes.string_at(0)") == Mentions{"Segmentation fault"});
  CHECK(box.run("6 * 7") == "42\n");
}

}  // namespace
}  // namespace rowtalk::test
