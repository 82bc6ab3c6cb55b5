#!/usr/bin/env bash
# Tests the choice of a back end, with functions in place of the vendors' programs.
# shellcheck disable=SC2317  # gpus.sh calls them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
amd='' hip='' nvidia='' cuda=''

rocminfo() {
  [[ -n $amd ]] || return 1
  echo "  Name:                    AMD EPYC 9654 96-Core Processor"
  for gpu in $amd; do
    printf '  Name:   %s   \n      Name:   amdgcn-amd-amdhsa--gfx11-generic\n' "$gpu"
  done
}
hipcc() { [[ -n $hip ]] && echo "HIP version: $hip.41134-65d174c3e"; }
nvidia-smi() { [[ -n $nvidia ]] && tr ' ' '\n' <<<"$nvidia"; }
nvcc() { [[ -n $cuda ]] && echo "Cuda compilation tools, release $cuda, V$cuda.88"; }

source .ci/tools.sh
source .ci/gpus.sh

# expect OUTPUT FUNCTION
expect() {
  local output
  output=$("$2" 2>/dev/null)
  [[ $output == "$1" ]] || die "line ${BASH_LINENO[0]}: $2 printed '$output', not '$1'."
}

expect emulator64 first_backend
amd='gfx942 gfx90a gfx942' expect 'gfx90a;gfx942' amd_architectures
amd=gfx1100 hip=6.0 expect hip first_backend
amd=gfx950 hip=10.2 nvidia=9.0 cuda=13.0 expect hip first_backend
amd=gfx1100 hip=5.7 expect emulator64 first_backend
amd=gfx1036 nvidia=8.9 cuda=12.6 expect cuda first_backend
hip=7.1 nvidia=9.0 cuda=13.0 expect cuda first_backend
nvidia='12.0 8.6' expect 86 nvidia_architecture
nvidia=7.5 cuda=13.0 expect emulator64 first_backend
nvidia=9.0 cuda=12.5 expect emulator64 first_backend
nvidia=9.0 cuda=12.10 expect cuda first_backend
echo "The choice of a back end is right."
