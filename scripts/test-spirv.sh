#!/usr/bin/env bash
# Runs the tests of SPIR-V and SYCL, with conda-forge's DPC++ and Intel's CPU runtime. It needs micromamba, and the build
# of test.sh. Options go to pytest. With CLDIAG_SLOW_TESTS=1 it also runs the kernels of tests/data, which takes minutes.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v micromamba >/dev/null || { echo "test-spirv.sh needs micromamba" >&2; exit 2; }
export CLDIAG_DPCPP=${CLDIAG_DPCPP:-$PWD/build-spirv} CLDIAG_BUILD=${CLDIAG_BUILD:-$PWD/build}
[ -x "$CLDIAG_DPCPP/bin/icpx" ] || micromamba create --quiet --yes --prefix "$CLDIAG_DPCPP" --override-channels \
  -c conda-forge 'dpcpp_linux-64=2025.3' 'intel-opencl-rt=2025.3'
/usr/bin/python3 -B -m pytest -q -p no:cacheprovider tests/e2e/spirv_modules.py "$@"
