#!/usr/bin/env bash
# Installs what is missing, and leaves the .deb, the tarball and the zip with cldiag.exe in dist/.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build package mingw
cmake -S . -B build
cmake -S . -B build-windows --toolchain cmake/mingw-w64.cmake
for build in build build-windows; do
  cmake --build $build --target cldiag --parallel "$(nproc)"
  cpack --config $build/CPackConfig.cmake -B dist
done
rm -r dist/_CPack_Packages
