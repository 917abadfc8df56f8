#!/bin/sh
# Runs `gpukg gate` on standard input for the Lua hooks, within the time limit.
#
#   gpukg-gate.sh controller NODES     The controller knows the job's nodes.
#   gpukg-gate.sh client PARTITIONS    A client asks for them; "" stands for all.
set -eu
folder=$(dirname "$0")
# shellcheck source=app/deploy/slurm/gpukg-settings.sh
. "$folder/gpukg-settings.sh"

if [ "$1" != timed ]; then
  exec timeout -s KILL "${GPUKG_SECONDS:-1.5}" sh "$0" timed "$@"
fi
if [ "$2" = controller ]; then
  set -- "--candidates=$3"
else
  unset SINFO_PARTITION SINFO_ALL
  nodes=$(sinfo -h -o %N "$([ -n "$3" ] && echo "-p$3" || echo --all)" < /dev/null)
  # Only here does gpukg run as the submitter, and so may open the job's model.
  set -- "--candidates=$(echo "$nodes" | paste -s -d ,)" --read-models
fi
exec "$GPUKG" gate - "$@" ${GPUKG_RULES:+"--rules=$GPUKG_RULES"}
