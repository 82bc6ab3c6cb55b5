# shellcheck shell=bash
# Finds this machine's GPUs and their compilers, for ./dev.

# major_version TEXT_BEFORE COMMAND...: 0 if the command is absent.
major_version() {
  local version
  version=$("${@:2}" 2>/dev/null | sed -nE "s/.*$1([0-9]+)\..*/\1/p" | head -n 1) || true
  echo "${version:-0}"
}

has_rocm() {
  (($(major_version 'HIP version: ' hipcc --version) >= 6))
}

# Older versions of nvcc fail on some of the library's templates.
oldest_cuda=12.6

has_cuda() {
  local version
  version=$(nvcc --version 2>/dev/null | sed -nE 's/.*release ([0-9.]+).*/\1/p') || true
  printf '%s\n' $oldest_cuda "${version:-0}" | sort --version-sort --check=quiet
}

# A distribution's older HIP would hide AMD's.
has_rocm || PATH=/opt/rocm/bin:$PATH

# The lowest compute capability among the NVIDIA GPUs, such as 90; nothing if there is none.
nvidia_architecture() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    tr -d . | grep -xE '[0-9]+' | sort -n | head -n 1 || true
}

# Those of the AMD GPUs that this user can open, such as gfx1036;gfx1100. CMake's own search falls
# back on gfx906 without a word, and ignores HSA_OVERRIDE_GFX_VERSION.
amd_architectures() {
  rocminfo 2>/dev/null | sed -nE 's/^ +Name: +(gfx[0-9a-f]+) *$/\1/p' | sort -u |
    paste -sd ';' || true
}

# Prints the first back end that works here, and to stderr why any GPU doesn't.
first_backend() {
  local nvidia
  nvidia=$(nvidia_architecture)
  if [[ -n $(amd_architectures) ]] && has_rocm; then
    echo hip
    return
  elif [[ -e /dev/kfd ]] && has_rocm; then
    echo "There is an AMD GPU, but rocminfo shows none: is this user in the group 'render'?" >&2
  elif [[ -e /dev/kfd || -n $(amd_architectures) ]]; then
    echo "There is an AMD GPU, but using it takes ROCm 6 or later, from AMD." >&2
  fi
  if [[ -n $nvidia ]]; then
    if ((nvidia < 80)); then
      echo "There is an NVIDIA GPU, but it is older than sm_80." >&2
    elif has_cuda; then
      echo cuda
      return
    else
      echo "There is an NVIDIA GPU, but using it takes the CUDA toolkit $oldest_cuda or later." >&2
    fi
  fi
  echo emulator64
}

# ROCm's clang takes the standard library of the newest GCC here, whose headers may be absent.
require_hip_headers() {
  local gcc
  gcc=$("$(hipconfig --hipclangpath)/clang++" -v 2>&1 |
    sed -nE 's,^Selected GCC installation: /usr/(bin/\.\./)?lib/gcc/.*/([0-9]+)$,\2,p') || true
  [[ -z $gcc ]] || require "/usr/include/c++/$gcc/cmath=libstdc++-$gcc-dev"
}
