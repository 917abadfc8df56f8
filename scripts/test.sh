#!/usr/bin/env bash
# Installs what is missing, then runs the linters and the tests.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

usage() {
  cat << 'END'
Usage: scripts/test.sh [PART...] [-- CTEST_OPTION...]

Without a PART, all of them run, in this order:
  lint       clang-format, shellcheck, luacheck, flake8, mypy, ESLint and tsc
  tidy       clang-tidy
  sanitize   CTest under AddressSanitizer and UBSan, in build-sanitize/
  threads    The server's tests under ThreadSanitizer, in build-threads/
  release    CTest in an optimised build, in build-release/
  clone      A build of the last commit from a git URL, run as an ordinary user

Example: scripts/test.sh release -- -R cli/
END
}

code_folders=(app examples probes reasoner tests)
jobs=$(nproc)

configure() {
  local folder=$1
  shift
  cmake -S . -B "$folder" -G Ninja -DGPUKG_WERROR=ON --log-level=WARNING "$@"
}

configure_sanitize() {
  configure build-sanitize -DCMAKE_BUILD_TYPE=Debug -DGPUKG_SANITIZE=ON
}

build_and_test() {
  cmake --build "$1" --parallel "$jobs"
  ctest --test-dir "$1" --parallel "$jobs" --output-on-failure \
    --no-tests=error "${ctest_options[@]}"
}

run_lint() {
  install_packages clang-format shellcheck zsh lua-check flake8 mypy \
    eslint node-typescript
  find "${code_folders[@]}" -name '*.[ch]' -print0 |
    xargs -0 clang-format --dry-run --Werror
  find .ci/run scripts "${code_folders[@]}" \
    \( -name '*.sh' -o -path .ci/run \) -print0 |
    xargs -0 shellcheck -x cmake/debian/{postinst,prerm,postrm}
  zsh -n app/reference/completion.zsh
  luacheck --quiet app
  /usr/bin/python3 -m flake8 scripts "${code_folders[@]}"
  find scripts "${code_folders[@]}" -name '*.py' ! -name 'test_*' \
    \( ! -path 'tests/*' -o -path 'tests/bench/*' \) -print0 |
    xargs -0 --no-run-if-empty /usr/bin/python3 -m mypy
  # A Node.js that is not Debian's does not look for Debian's modules. ESLint's
  # default format needs packages that Debian only recommends.
  NODE_PATH=/usr/share/nodejs eslint --format unix --max-warnings 0 app/server/web
  tsc --project app/server/web
}

run_tidy() {
  install_test_packages clang-tidy libclang-rt-dev
  configure_sanitize
  find "${code_folders[@]}" -name '*.c' -print0 |
    xargs -0 -n 1 -P "$jobs" clang-tidy --quiet -p build-sanitize 2>&1 |
    sed '/^[0-9]* warnings\? generated\.$/d'
}

run_sanitize() {
  install_test_packages
  configure_sanitize
  build_and_test build-sanitize
}

run_threads() {
  install_test_packages
  configure build-threads -DCMAKE_BUILD_TYPE=RelWithDebInfo \
    -DGPUKG_THREAD_SANITIZE=ON
  cmake --build build-threads --parallel "$jobs" --target gpukg
  # The sanitizer needs fixed places in memory, which a random layout may take.
  setarch -R ctest --test-dir build-threads --parallel "$jobs" \
    --output-on-failure --no-tests=error -R '^cli/serve' "${ctest_options[@]}"
}

run_release() {
  install_test_packages
  configure build-release -DCMAKE_BUILD_TYPE=Release
  build_and_test build-release
}

run_clone() {
  install_build_packages git python3
  /usr/bin/python3 -B -m unittest discover -v -s tests/install -p test_clone.py
}

parts=()
ctest_options=()
while (($#)); do
  case $1 in
    lint | tidy | sanitize | threads | release | clone) parts+=("$1") ;;
    --) ctest_options=("${@:2}") && break ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
  esac
  shift
done
if ((${#parts[@]} == 0)); then
  parts=(lint tidy sanitize threads release clone)
fi

for part in "${parts[@]}"; do
  echo "== $part"
  "run_$part"
done
