# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds. All that it prints goes to
# stderr, and it leaves stdin alone, so that scripts/run can sit in a pipe.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${ROWTALK_BUILD_DIR:-$root/build}

build_packages=(
  ca-certificates ccache cmake g++ ninja-build pkg-config
  doctest-dev libboost1.81-dev libboost-filesystem1.81-dev libcli11-dev libcurl4-openssl-dev
  libfmt-dev libspdlog-dev libsqlite3-dev libsqlitecpp-dev libtomlplusplus-dev libutf8proc-dev
  libedit-dev libmd4c-dev libpg-query-dev libpq-dev libseccomp-dev libsimdjson-dev
  libssl-dev nlohmann-json3-dev
)

say() { printf '%s\n' "$*" >&2; }

on_debian_12() {
  grep -qx 'ID=debian' /etc/os-release 2>/dev/null && grep -qx 'VERSION_ID="12"' /etc/os-release
}

# install_packages PACKAGE...: on Debian 12, installs those that are missing. Elsewhere the names
# differ, so the build is simply tried, and says what to install if it cannot be configured.
install_packages() {
  on_debian_12 || return 0
  local package missing=() as_root=()
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "As root, run: apt-get update && apt-get install ${missing[*]}"
      exit 2
    fi
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# install_from_conda_forge FOLDER PACKAGE...: makes FOLDER anew, with the first manager that can.
install_from_conda_forge() {
  local folder=$1 manager
  shift
  for manager in micromamba mamba conda; do
    command -v "$manager" >/dev/null || continue
    say "Installing $1 with $manager. This can take a few minutes."
    rm -rf "$folder" # What an interrupted attempt left.
    if "$manager" create --yes --quiet --prefix "$folder" --override-channels \
      --channel conda-forge "$@" </dev/null >&2; then
      return 0
    fi
  done
  return 1
}

# conda-forge's llama.cpp has no vector instructions. Its Ollama has a library for each CPU level.
install_ollama() { install_from_conda_forge "$build_dir/ollama" 'ollama=0.24.0=cpu*'; }

# configure [CMAKE_OPTION...]
configure() {
  local generator=() log
  if [[ ! -f $build_dir/CMakeCache.txt ]] && command -v ninja >/dev/null; then
    generator=(-G Ninja)
  fi
  if ! log=$(cmake -S "$root" -B "$build_dir" "${generator[@]}" "$@" </dev/null 2>&1); then
    say "$log

Rowtalk needs a C++20 compiler, CMake 3.22+, pkg-config, and the development files of Boost 1.81+
(with Filesystem), CLI11, doctest, fmt, libcurl, libedit, md4c, nlohmann/json 3.11+, OpenSSL, simdjson,
spdlog, SQLite 3.40+, SQLiteCpp, toml++, utf8proc and, on Linux, libseccomp. Install them with this
system's package manager. On Debian 12 they are: ${build_packages[*]}"
    exit 2
  fi
}

# build [TARGET...]: builds those targets, or all. Silent when there is nothing to do.
build() {
  install_packages "${build_packages[@]}"
  if [[ ! -f $build_dir/build.ninja && ! -f $build_dir/Makefile ]]; then
    "$root/scripts/install-sqlite" || say "Rowtalk will use the system's SQLite."
    configure
  fi
  cmake --build "$build_dir" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${@:-all}" \
    </dev/null | sed '/^ninja: no work to do/d' >&2
}

# use_sanitizer address|thread: sets up a build of its own, for this script and those that it runs.
use_sanitizer() {
  build_dir=$root/build-$1
  export ROWTALK_BUILD_DIR=$build_dir
  install_packages "${build_packages[@]}" clang-19 libclang-rt-19-dev llvm-19
  configure -DCMAKE_CXX_COMPILER="$(command -v clang++-19 || echo clang++)" -DROWTALK_SANITIZE="$1"
}
