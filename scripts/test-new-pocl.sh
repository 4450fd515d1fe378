#!/usr/bin/env bash
# Runs a few tests of the kernel checks on conda-forge's PoCL. It needs micromamba, and the build of test.sh. Options go
# to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v micromamba >/dev/null || { echo "test-new-pocl.sh needs micromamba" >&2; exit 2; }
prefix=${CLDIAG_POCL:-$PWD/build-pocl}
[ -e "$prefix/lib/libpocl.so.2" ] ||
  micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge 'pocl-cpu=7.1'
export CLDIAG_GPU_DRIVER=$prefix/lib/libpocl.so.2 CLDIAG_BUILD=${CLDIAG_BUILD:-$PWD/build}
/usr/bin/python3 -B -m pytest -q -p no:cacheprovider tests/e2e/new_pocl.py "$@"
