# shellcheck shell=sh
# Reads gpukg.conf for the scripts beside it, which set `folder` first.

# A submitter's own settings must not redirect the gate.
unset GPUKG GPUKG_STORE GPUKG_SERVER GPUKG_TOKEN GPUKG_TOKEN_FILE GPUKG_RULES \
  GPUKG_CA_FILE GPUKG_SECONDS
set -a
PATH=${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin
# slurmd gives its health check next to no environment.
if [ -z "${SLURM_CONF:-}" ] && [ -f "${folder:?}/slurm.conf" ]; then
  SLURM_CONF=$folder/slurm.conf
fi
# shellcheck source=app/deploy/slurm/gpukg.conf
. "$folder/gpukg.conf"
: "${GPUKG:=$(PATH=/usr/local/bin:/usr/bin command -v gpukg || echo gpukg)}"
set +a
[ -r "${GPUKG_TOKEN_FILE:-}" ] || unset GPUKG_TOKEN_FILE
if [ -z "${GPUKG_STORE:-}${GPUKG_SERVER:-}" ]; then
  echo "$folder/gpukg.conf sets neither GPUKG_STORE nor GPUKG_SERVER" >&2
  exit 2
fi
