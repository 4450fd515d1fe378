#!/usr/bin/env bash
# Cross-builds cldiag.exe, and runs the unit tests and the commands under Wine, whose OpenCL.dll leads to PoCL.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test windows
cmake -S . -B build-windows --toolchain cmake/mingw-w64.cmake -DCLDIAG_TESTS=ON -DCLDIAG_WERROR=ON "$@"
cmake --build build-windows --parallel "$(nproc)"
# One start of Wine in 1,000 fails if addresses are random, since the heap may lie where Windows has a fixed page.
CLDIAG_BUILD=$PWD/build-windows setarch -R /usr/bin/python3 -B -m pytest -q -p no:cacheprovider -n "$(nproc)" \
  tests/e2e/{under_wine,watch_under_wine,linux_tests_under_wine}.py
