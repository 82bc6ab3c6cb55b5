# shellcheck shell=bash
# Finds and installs what ./dev and .ci/run need. Both source this from the repository's root.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/wavekit
# shellcheck disable=SC2034  # The scripts that source this use it.
jobs=${JOBS:-$(nproc)}
PATH=${ROCM_PATH:+$ROCM_PATH/bin:}$PATH:/usr/local/cuda/bin

die() {
  echo "error: $*" >&2
  exit 1
}

# A thing is a command, a <header> or an absolute path.
is_present() {
  case $1 in
    \<*) printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | c++ -E -x c++ - &>/dev/null ;;
    /*) compgen -G "$1" >/dev/null ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# require THING=PACKAGE...: installs the Debian packages whose things are absent.
require() {
  local pair missing=() as_root=()
  for pair in "$@"; do
    is_present "${pair%=*}" || missing+=("${pair#*=}")
  done
  ((${#missing[@]})) || return 0
  echo "Missing: ${missing[*]}. Installing with apt."
  is_present apt-get || die "this system has no apt: install those packages' equivalents."
  if ((EUID != 0)); then
    is_present sudo || die "there is no sudo: as root, run apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq || true # One broken source needn't stop the install.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null ||
    die "apt could not install ${missing[*]}."
}

require_build_tools() {
  require c++=g++ cmake=cmake ninja=ninja-build '<gtest/gtest.h>=libgtest-dev'
}

require_emulator() {
  require '/usr/lib/*/libboost_context.so=libboost-context-dev' '<rapidcheck.h>=librapidcheck-dev'
}

require_mpi() {
  require mpicxx=libopenmpi-dev mpirun=openmpi-bin
}

require_benchmark() {
  require python3=python3 '<benchmark/benchmark.h>=libbenchmark-dev'
}

# Pinned, so that a new release can't fail a commit that passed.
python_checkers=(ruff==0.17.8 mypy==2.5.0)

require_formatters() {
  require git=git clang-format-22=clang-format-22 python3=python3
  local venv
  venv=$tools/$(IFS=_ && echo "${python_checkers[*]//==/-}")
  if [[ ! -x $venv/bin/mypy ]]; then
    echo "Missing: ${python_checkers[*]}. Installing with pip, in $venv."
    python3 -c 'import ensurepip' 2>/dev/null || require /absent=python3-venv
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check "${python_checkers[@]}"
  fi
  PATH=$venv/bin:$PATH
}

# files PATTERN...: the project's files, committed or not, one a line.
files() {
  git ls-files --cached --others --exclude-standard -- "$@" | grep -vxFf <(git ls-files --deleted)
}
