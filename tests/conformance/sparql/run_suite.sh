#!/usr/bin/env bash
# Scores gpukg on the W3C SPARQL query suites: run_suite.sh PYTHON SHARED GPUKG
set -euo pipefail

python=$1
scorer=$2/tools/sparql_suite.py
suites=$2/w3c/sparql
gpukg=$3
least=820

if [[ ! -f $scorer || ! -d $suites ]]; then
  echo "skipped: needs $scorer and $suites"
  exit 77
fi

# A sanitizer's report must not pass for the refusal of a bad query.
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}abort_on_error=1
export UBSAN_OPTIONS=${UBSAN_OPTIONS:+$UBSAN_OPTIONS:}abort_on_error=1

status=0
report=$("$python" -B "$scorer" --verbose --timeout 60 "$suites" -- \
  "$gpukg" query --bare --results json) || status=$?
echo "$report"

passed=$(awk '$1 == "total" { print $2 + 0 }' <<< "$report")
if ((${passed:-0} < least)); then
  echo "${passed:-0} tests pass, and at least $least must"
  exit 1
fi
exit "$status"
