#!/bin/sh
# Imports Slurm's records, and probes each GPU node through srun.
#
#   gpukg-probe-all.sh [SRUN_OPTION...]
#
# A job sees only the GPUs that it is granted, so each probe asks for all of its
# node's. A node that is not free within a minute is named and skipped, and the
# exit status is then 1.
set -eu
folder=$(dirname "$0")
# shellcheck source=app/deploy/slurm/gpukg-settings.sh
. "$folder/gpukg-settings.sh"

at_once=32
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# The facts come back through srun, so a node needs neither store nor token.
probe() {
  node=$1 partition=$2 gpus=$3
  shift 3
  env -u GPUKG_STORE -u GPUKG_SERVER -u GPUKG_TOKEN -u GPUKG_TOKEN_FILE \
    srun --job-name=gpukg-probe --nodelist="$node" --partition="$partition" \
    --nodes=1 --ntasks=1 --gres="gpu:$gpus" --time=5 --immediate=60 --quiet \
    "$@" "$GPUKG" probe --host "$node" < /dev/null > "$work/$node.part" &&
    mv "$work/$node.part" "$work/$node.ttl"
}

scontrol --all -d show node > "$work/records"
scontrol --all show partition >> "$work/records"
"$GPUKG" import "$work/records"

# Gives NODE PARTITION GPUS once for each node with GPUs.
sinfo --all -h -N -o '%N %R %a %G' | awk '
  $3 == "up" && !seen[$1]++ {
    gsub(/\([^)]*\)/, "", $4)
    gpus = 0
    for (i = split($4, items, ","); i; i--) {
      fields = split(items[i], field, ":")
      gpus += field[1] == "gpu" ? field[fields] : 0
    }
    if (gpus) print $1, $2, gpus
  }' > "$work/nodes"

started=0
while read -r node partition gpus; do
  probe "$node" "$partition" "$gpus" "$@" &
  started=$((started + 1))
  [ $((started % at_once)) -ne 0 ] || wait
done < "$work/nodes"
wait

status=0
set --
while read -r node _; do
  if [ -f "$work/$node.ttl" ]; then
    set -- "$@" "$work/$node.ttl"
  else
    echo "$node was not probed" >&2
    status=1
  fi
done < "$work/nodes"
if [ $# -gt 0 ]; then
  "$GPUKG" import "$@"
fi
if [ -z "${GPUKG_SERVER:-}" ]; then
  "$GPUKG" devices > /dev/null
fi
exit "$status"
