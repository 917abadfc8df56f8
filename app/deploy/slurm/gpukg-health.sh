#!/bin/sh
# Slurm's HealthCheckProgram: reports this node's GPUs, and Slurm's records of
# it and of the partitions. It runs nothing on the GPUs and drains no node.
set -u
folder=$(dirname "$0")
# shellcheck source=app/deploy/slurm/gpukg-settings.sh
. "$folder/gpukg-settings.sh"

node=${SLURMD_NODENAME:-$(hostname -s)}
status=0
# slurmd ends a health check after 60 seconds.
if records=$(scontrol -d show node "$node" && scontrol --all show partition); then
  printf '%s\n' "$records" | timeout 15 "$GPUKG" import - || status=$?
else
  status=$?
fi
timeout 30 "$GPUKG" probe --host "$node" --no-launch || status=$?
if [ -z "${GPUKG_SERVER:-}" ]; then
  # Brings the store's cache up to date, which keeps the gate quick.
  timeout 15 "$GPUKG" devices > /dev/null || status=$?
fi
exit "$status"
