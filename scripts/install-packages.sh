#!/usr/bin/env bash
# Installs the missing Debian or Ubuntu packages of the named groups, and says so first.
# Usage: install-packages.sh [build] [driver] [test] [lint] [fuzz] [mingw] [windows] [package] [cache]
set -euo pipefail

has_driver() {
  [ -n "${OCL_ICD_FILENAMES:-}${OCL_ICD_VENDORS:-}" ] || compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null
}

packages=()
for group in "${@:-build}"; do
  case "$group" in
    build) packages+=(g++ make cmake opencl-c-headers opencl-clhpp-headers ocl-icd-libopencl1 libcli11-dev libfmt-dev
                      libspdlog-dev nlohmann-json3-dev libutfcpp-dev libcereal-dev libxxhash-dev libzstd-dev) ;;
    driver) has_driver || packages+=(pocl-opencl-icd) ;;
    test) packages+=(catch2 ocl-icd-opencl-dev pocl-opencl-icd mesa-opencl-icd python3-pytest python3-jsonschema
                     cmark-gfm clang oclgrind python3-pyopencl clpeak clblast-tests piglit zsh time cvise
                     gdb openmpi-bin python3-pytest-xdist python3-yaml libxml2-utils spirv-tools llvm-spirv-14) ;;
    fuzz) packages+=(clang libclang-rt-dev) ;;
    mingw) packages+=(g++-mingw-w64-x86-64-posix) ;;
    windows) packages+=(g++-mingw-w64-x86-64-posix wine wine64) ;;
    package) packages+=(dpkg-dev file git) ;;
    cache) packages+=(ccache) ;;
    lint) packages+=(clang-format clang-tidy shellcheck flake8 mypy git) ;;
    *) echo "unknown group '$group'" >&2; exit 2 ;;
  esac
done

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu. Going on, in the hope that it has the equivalents of: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  [[ "$(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null)" == installed* ]] || missing+=("$package")
done
[ "${#missing[@]}" -gt 0 ] || exit 0

echo "Installing missing packages: ${missing[*]}" >&2
as_root=()
if [ "$(id -u)" -ne 0 ]; then
  command -v sudo >/dev/null || { echo "That needs root: apt-get install ${missing[*]}" >&2; exit 1; }
  as_root=(sudo)
fi
"${as_root[@]}" apt-get update -qq >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
