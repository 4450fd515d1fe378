#!/usr/bin/env bash
# Runs the tests of the kernel checks with conda-forge's current Clang. It needs micromamba, and the build of test.sh.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v micromamba >/dev/null || { echo "test-new-clang.sh needs micromamba" >&2; exit 2; }
prefix=$PWD/build-clang
[ -x "$prefix/bin/clang" ] || micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge clang
"$prefix/bin/clang" --version | head -1
export CLDIAG_CLANG=$prefix/bin/clang CLDIAG_BUILD=${CLDIAG_BUILD:-$PWD/build} CLDIAG_SLOW_TESTS=1
/usr/bin/python3 -B -m pytest -q -p no:cacheprovider -n "$(nproc)" \
  tests/e2e/test_{bounds,trust,kernel_checks}.py -k 'rusticl and (each_faulty or tricky)'
