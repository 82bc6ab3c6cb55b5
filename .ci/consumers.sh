#!/usr/bin/env bash
# Builds and runs the demo outside the checkout: from an install, a CPack archive and a git URL.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source .ci/tools.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Any search for the tests' or the benchmark's packages is an error.
configure() {
  cmake -G Ninja --log-level=WARNING --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON "$@" >/dev/null
}

# consume NAME CMAKE_ARGUMENT
consume() {
  echo "From $1:"
  configure -S "$work/consumer" -B "$work/build-$1" "$2"
  ninja -C "$work/build-$1" --quiet
  "$work/build-$1/demo"
}

# A repository of the files as they are now, committed or not.
mkdir "$work/source" "$work/consumer"
files . | tar --create --files-from - | tar --extract --directory "$work/source"
git -C "$work/source" init --quiet --initial-branch main
git -C "$work/source" add --all
git -C "$work/source" -c user.name=ci -c user.email=ci@localhost commit --quiet --message snapshot
cp example/consumer/CMakeLists.txt example/demo.cpp "$work/consumer"
consume git "-DWAVEKIT_URL=file://$work/source"

configure -S "$work/source" -B "$work/source/build" -DBUILD_TESTING=OFF
cmake --install "$work/source/build" --prefix "$work/installed" >/dev/null
cpack --config "$work/source/build/CPackConfig.cmake" -B "$work/package" >/dev/null
rm -rf "$work/source"
consume install "-DCMAKE_PREFIX_PATH=$work/installed"

rm -rf "$work/installed"
mkdir "$work/unpacked"
tar --extract --file "$work"/package/wavekit-*.tar.gz --directory "$work/unpacked" --strip-components 1
consume archive "-DCMAKE_PREFIX_PATH=$work/unpacked"
