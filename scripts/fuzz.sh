#!/usr/bin/env bash
# Builds the fuzz targets with clang, and runs them one after another.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

usage() {
  cat << 'END'
Usage: scripts/fuzz.sh [OPTION...] [TARGET...] [-- LIBFUZZER_OPTION...]

Runs each TARGET, or all of them, and stops one at its first finding.
  --seconds N    CPU seconds for each target (default 600)
  --corpus DIR   Keeps inputs, logs and findings (default build-fuzz/corpus)
  --list         Prints the targets' names

Exits 1 if anything was found.

Example: scripts/fuzz.sh --seconds 60 sparql sbatch
END
}

build='build-fuzz'
corpus=$build/corpus
seconds=600
list=false
names=()
fuzzer_options=()
while (($#)); do
  case $1 in
    --seconds) seconds=${2-} && shift ;;
    --corpus) corpus=${2-} && shift ;;
    --list) list=true ;;
    --) fuzzer_options=("${@:2}") && break ;;
    -h | --help) usage && exit ;;
    -*) usage >&2 && exit 2 ;;
    *) names+=("$1") ;;
  esac
  shift || break
done
if [[ ! $seconds =~ ^[1-9][0-9]*$ || -z $corpus ]]; then
  usage >&2
  exit 2
fi

build_fuzzer() {
  install_build_packages libcmocka-dev python3 clang libclang-rt-dev llvm
  if [[ ! -f $build/build.ninja ]]; then
    cmake -S . -B $build -G Ninja -DCMAKE_C_COMPILER=clang \
      -DCMAKE_BUILD_TYPE=None -DGPUKG_FUZZ=ON --log-level=WARNING
  fi
  cmake --build $build --parallel "$(nproc)" --target fuzzer
}

# Prints the short quoted strings in the given files, as libFuzzer reads them.
dictionary() {
  grep -hv '^#include' "$@" | LC_ALL=C grep -oE '"([^"\\]|\\.)*"' |
    LC_ALL=C grep -xE '"[] !#$&-[^-~]{2,40}"' | sort -u || true
}

# Prints what follows the last $1 in the file $2.
last_number() {
  grep -aoE "$1 +[0-9]+" "$2" | awk '{ n = $NF } END { print n + 0 }'
}

# Runs one target and prints its row. Fails if there is a finding.
fuzz() {
  local name=$1 folder=$corpus/$1 status=0 word_files seeds cpu
  # shellcheck disable=SC2206  # These hold patterns.
  word_files=(${words_of[$name]}) seeds=(${seeds_of[$name]}
    tests/fuzz/{seeds,findings}/"$name"/*)
  rm -rf "$folder/scratch"
  mkdir -p "$folder"/{inputs,findings,scratch}
  { printf '%s\n' '"\x0a"' && dictionary "${word_files[@]}"; } > "$folder/words"
  cpu=$({ time GPUKG_FUZZ_TARGET=$name GPUKG_FUZZ_SECONDS=$seconds \
    TMPDIR=$folder/scratch "$fuzzer" -dict="$folder/words" \
    -seed_inputs="$(IFS=, && echo "${seeds[*]}")" -max_len=8192 -timeout=30 \
    -report_slow_units=30 -artifact_prefix="$folder/findings/" \
    -print_final_stats=1 -print_funcs=0 "${fuzzer_options[@]}" \
    "$folder/inputs" &> "$folder/log"; } 2>&1) || status=1
  row "$name" "$(awk '{ printf "%.0f", $1 + $2 }' <<< "$cpu")" \
    "$(last_number number_of_executed_units: "$folder/log")" \
    "$(last_number cov: "$folder/log")" "$status"
  if ((status)); then
    grep -aE '^(BROKEN|SUMMARY)|unit written' "$folder/log" | sed 's/^/    /'
    echo "    See $folder/log"
  fi
  return $status
}

row() {
  printf '%-14s %8s %12s %8s %9s\n' "$@"
}

build_fuzzer >&2
fuzzer=$build/tests/fuzzer
table=$(env -u GPUKG_FUZZ_TARGET $fuzzer)
declare -A words_of seeds_of
all=()
while IFS=$'\t' read -r name words seeds; do
  all+=("$name")
  words_of[$name]=$words
  seeds_of[$name]=$seeds
done <<< "$table"
if $list; then
  printf '%s\n' "${all[@]}"
  exit
fi
if ((${#names[@]} == 0)); then
  names=("${all[@]}")
fi
for name in "${names[@]}"; do
  if [[ ! -v words_of[$name] ]]; then
    echo "There is no target $name. These exist: ${all[*]}" >&2
    exit 2
  fi
done

shopt -s nullglob
LC_NUMERIC=C
TIMEFORMAT='%U %S'
export UBSAN_OPTIONS=print_stacktrace=1
result=0
row target "CPU s" executions edges findings
for name in "${names[@]}"; do
  fuzz "$name" || result=1
done
exit $result
