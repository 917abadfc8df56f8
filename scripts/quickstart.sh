#!/usr/bin/env bash
# Installs what is missing, builds build/gpukg, and checks the example job
# against this machine's devices. The exit status is the verdict's.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_build_packages
if [[ ! -f build/CMakeCache.txt ]]; then
  cmake -S . -B build -G Ninja -DBUILD_TESTING=OFF
fi
cmake --build build --parallel "$(nproc)"

printf '\n$ build/gpukg check examples/job.yaml\n'
build/gpukg check examples/job.yaml
