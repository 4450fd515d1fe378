#!/usr/bin/env bash
# Runs shellcheck, clang-format and clang-tidy over the tree. With files as arguments, clang-tidy reads only those.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test lint windows
files() { git ls-files --cached --others --exclude-standard -z -- "$@"; }

files '*.sh' '*.bash' .ci/run | xargs -0 shellcheck
files '*.cpp' '*.hpp' '*.c' '*.h' | xargs -0 clang-format --dry-run --Werror

# clang-tidy cannot read GCC's precompiled headers, so it gets a configuration of its own.
cmake -S . -B build-lint -DCLDIAG_TESTS=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON >/dev/null
tidy=(clang-tidy --quiet --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics)
if [ $# -eq 0 ]; then set -- '*.cpp' '*.c'; fi
files "$@" ':!*/windows/*' | xargs -0 -r -n 1 -P "$(nproc)" "${tidy[@]}" -p build-lint

# Clang does not find the C++ headers of Debian's MinGW by itself.
mingw=$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")/include/c++
cmake -S . -B build-lint-windows --toolchain cmake/mingw-w64.cmake -DCLDIAG_TESTS=ON \
  -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON >/dev/null
files '*/windows/*.cpp' | xargs -0 -n 1 -P "$(nproc)" "${tidy[@]}" -p build-lint-windows \
  --extra-arg=--target=x86_64-w64-mingw32 "--extra-arg=-isystem$mingw" "--extra-arg=-isystem$mingw/x86_64-w64-mingw32"
