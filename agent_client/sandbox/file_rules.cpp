#include "file_rules.hpp"

#include <algorithm>
#include <cctype>
#include <functional>

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.hpp"

namespace rowtalk::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kEveryRight = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1;
// The interpreter and its loader need EXECUTE. The call filter lets nothing else use it.
constexpr uint64_t kRead = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE;
constexpr uint64_t kList = LANDLOCK_ACCESS_FS_READ_DIR;
constexpr uint64_t kReadAndWrite = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE;
constexpr uint64_t kWork = kReadAndWrite | kList | LANDLOCK_ACCESS_FS_MAKE_REG |
                           LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                           LANDLOCK_ACCESS_FS_REMOVE_DIR;

void allow(const Descriptor& rules, const fs::path& path, uint64_t rights) {
  const Descriptor place(::open(path.c_str(), O_PATH | O_CLOEXEC | O_NOFOLLOW));
  if (place.get() < 0) return;
  const landlock_path_beneath_attr rule{.allowed_access = rights, .parent_fd = place.get()};
  if (::syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
    fail(ErrorKind::invalid, "Landlock refused a rule for {}: {}.", path.string(),
         last_system_error());
  }
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Whether `path` is `secret`, or a file that goes with it: "shop.db-wal", ".env.local".
bool belongs_to(const fs::path& path, const fs::path& secret) {
  const std::string& name = path.native();
  const size_t size = secret.native().size();
  return name.starts_with(secret.native()) && path.parent_path() == secret.parent_path() &&
         std::isalnum(static_cast<unsigned char>(name[size])) == 0;
}

/// Landlock has no rule that denies. So a folder with a secret in it is allowed piece by piece.
void allow_reading(const Descriptor& rules, const fs::path& path,
                   const std::vector<fs::path>& secrets) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  if (fs::is_symlink(status)) return;  // What it leads to is judged where that lies.
  if (!fs::is_directory(status)) return allow(rules, path, kRead);
  if (std::ranges::none_of(secrets, [&](const fs::path& each) { return lies_in(each, path); })) {
    return allow(rules, path, kRead | kList);
  }
  allow(rules, path, kList);
  for (const fs::path& entry : fs::directory_iterator(path, error)) {
    if (std::ranges::none_of(secrets, std::bind_front(belongs_to, entry))) {
      allow_reading(rules, entry, secrets);
    }
  }
}

std::vector<fs::path> real_paths(const std::vector<fs::path>& paths) {
  std::vector<fs::path> real;
  for (const fs::path& path : paths) {
    std::error_code error;
    fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
    if (!error && std::ranges::count(real, resolved) == 0) real.push_back(std::move(resolved));
  }
  return real;
}

}  // namespace

Descriptor file_rules(const Jail::Plan& plan, const fs::path& scratch) {
  const landlock_ruleset_attr handled{.handled_access_fs = kEveryRight};
  Descriptor rules(
      static_cast<int>(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (rules.get() < 0) {
    fail(ErrorKind::invalid,
         "The kernel cannot confine code, because Landlock is not available ({}). It takes Linux "
         "5.13 or later, with \"landlock\" in /sys/kernel/security/lsm and not blocked by a "
         "container.",
         last_system_error());
  }
  const std::vector<fs::path> secrets = real_paths(plan.secrets);
  for (const fs::path& path : real_paths(plan.readable)) allow_reading(rules, path, secrets);
  allow(rules, "/dev/null", kReadAndWrite);
  allow(rules, scratch, kWork);
  return rules;
}

}  // namespace rowtalk::sandbox
