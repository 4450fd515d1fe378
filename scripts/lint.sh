#!/usr/bin/env bash
# Runs shellcheck, clang-format, flake8, mypy and clang-tidy over the tree. Usage: lint.sh [PATTERN]
# With a pattern, clang-tidy reads only the folders and files whose names match it, such as layer_checks.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test lint windows
files() { git ls-files --cached --others --exclude-standard -- "$@"; }
new_files() { files "$@" | grep -vxFf scripts/older-files.txt || true; }

files '*.sh' '*.bash' .ci/run | xargs shellcheck
files '*.cpp' '*.hpp' '*.c' '*.h' '*.cu' | xargs clang-format --dry-run --Werror
new_files '*.py' | xargs -r /usr/bin/python3 -m flake8 --max-line-length 120
new_files '*.py' ':!tests' | xargs -r /usr/bin/python3 -m mypy --strict --follow-imports silent --cache-dir /dev/null

# Prints the units of a build. The analyzer reads the files that a unit includes only if its name has UnifiedSource.
units() {
  local build=$1
  shift
  cmake -S . -B "$build" -DCLDIAG_TESTS=ON "$@" >/dev/null
  find "$build" -name 'unity_*.cxx' | while read -r unit; do cp "$unit" "${unit/unity_/UnifiedSource_}"; done
  sed -i 's|Unity/unity_|Unity/UnifiedSource_|g; s| -Wa,-mbig-obj||' "$build/compile_commands.json"
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" | grep -vE 'embedded|catch2_main|_build_lint' | sort -u
}

tidy() {
  { grep -E "$pattern" || true; } | xargs -d '\n' -r -n 1 -P "$(nproc)" clang-tidy --quiet --extra-arg=-w \
    --extra-arg=-fno-caret-diagnostics --extra-arg=-Xclang --extra-arg=-analyzer-config --extra-arg=-Xclang \
    --extra-arg=mode=shallow,max-nodes=10000 "$@"
}

pattern=${1:-.}
# Clang does not find the C++ headers of Debian's MinGW by itself.
mingw=$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")/include/c++
status=0
mkdir -p build-lint
{
  units build-lint | tidy -p build-lint || status=1
  units build-lint-windows --toolchain cmake/mingw-w64.cmake | grep -E '_windows_cxx|(simulated|examples)/windows' |
    tidy -p build-lint-windows --extra-arg=--target=x86_64-w64-mingw32 "--extra-arg=-isystem$mingw" \
      "--extra-arg=-isystem$mingw/x86_64-w64-mingw32" || status=1
} >build-lint/findings

# The analyzer and concurrency groups apply only to files that are newer than they are.
exempt="/($(paste -sd '|' scripts/older-files.txt)):.*\[(clang-analyzer|concurrency)-"
if grep -E ': (warning|error):' build-lint/findings | sed 's|/[a-z]*/\.\./|/|' | grep -vE "$exempt" | sort -u | grep .; then status=1; fi
exit $status
