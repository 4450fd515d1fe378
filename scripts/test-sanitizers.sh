#!/usr/bin/env bash
# Runs the layer under the address, undefined-behaviour and thread sanitizers. Usage: test-sanitizers.sh [BUILD FOLDER]
set -euo pipefail
cd "$(dirname "$0")/.."
build=${1:-build}

vendors=$(mktemp -d)
trap 'rm -r "$vendors"; cmake "$build" -DCLDIAG_SANITIZE= >/dev/null' EXIT
echo libpocl.so.2 >"$vendors/pocl.icd"
# The layer's state is never freed, and PoCL is not instrumented.
export OCL_ICD_VENDORS=$vendors/ ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=ignore_noninstrumented_modules=1
ulimit -c 0

# Embedding a sanitized layer in the executable takes long, so the program is led to it by its environment.
[ -x "$build/cldiag" ] || { cmake -S . -B "$build" && cmake --build "$build" --target cldiag --parallel "$(nproc)"; } >/dev/null
layer=$(realpath "$build")/src/layer/libcldiag_layer.so

for sanitizer in address,undefined thread; do
  cmake -S . -B "$build" -DCLDIAG_TESTS=ON -DCLDIAG_SANITIZE=$sanitizer >/dev/null
  cmake --build "$build" --target cldiag_layer at_once correct in_callbacks --parallel "$(nproc)" >/dev/null
  # GCC's sanitizers cannot place their shadow memory under the wider randomisation of newer kernels.
  launcher=(env "CLDIAG_LAYER=$layer" "OPENCL_LAYERS=$layer" setarch -R)
  for mode in --verbose --all; do
    watch=(timeout 600 "$build/cldiag" watch "$mode" -- "${launcher[@]}")
    "${watch[@]}" "$build/tests/examples/correct" >/dev/null
    "${watch[@]}" "$build/tests/examples/in_callbacks" event buffer build native free >/dev/null
  done
  # A watchdog brings trial runs.
  timeout 600 "$build/cldiag" watch --all --watchdog 20 -- "${launcher[@]}" "$build/tests/examples/at_once" >/dev/null
  echo "-fsanitize=$sanitizer found nothing."
done
