#!/usr/bin/env bash
# Runs the package's units under systemd, in the machine that scripts/boot.sh starts.
set -Eeuo pipefail
if [[ $(systemd-detect-virt) != qemu || ! -f /root/gpukg.deb ]]; then
  echo "This changes the system. Run it through scripts/boot.sh." >&2
  exit 2
fi
exec > /dev/ttyS1 2>&1
trap 'echo "Failed at line $LINENO: $BASH_COMMAND"; journalctl -n 30 -u "gpukg-*"' ERR

store=/var/lib/gpukg/fleet.db
server=http://127.0.0.1:8080
token=$(tr -d - < /proc/sys/kernel/random/uuid)
units=(gpukg-serve gpukg-watch)

eventually() {
  local end=$((SECONDS + 300))
  until "$@" > /dev/null 2>&1; do
    ((SECONDS < end))
    sleep 1
  done
}

# The words after TEXT are a command, whose output must have it.
prints() { [[ $("${@:2}") == *"$1"* ]]; }
shows() { [[ $(systemctl show --value -p "$2" "$1") == "$3" ]]; }
get() { curl -fsS -H "Authorization: Bearer $token" "$server$1"; }
save() { install -D -m 600 /dev/stdin "$1"; }

user_check_passes() {
  setpriv --reuid nobody --regid nogroup --clear-groups \
    gpukg check --memory 1GiB --store "$store" > /tmp/verdict
  grep -q '^feasible:' /tmp/verdict
}

both_show() {
  shows gpukg-serve "$@"
  shows gpukg-watch "$@"
}

echo "Nothing is enabled by the package"
both_show UnitFileState disabled
both_show ActiveState inactive

echo "The server shows the device that watch stores"
save /etc/gpukg/serve.env << END
GPUKG_TOKEN=$token
GPUKG_OPTIONS=--listen 0.0.0.0:8080
END
systemctl enable --now --quiet "${units[@]}"
eventually prints '"node1"' get /api/devices
prints 401 curl -s -o /dev/null -w '%{http_code}' "$server/api/devices"
both_show NRestarts 0

echo "An ordinary user checks a job against their store"
curl -fsS -o /dev/null -H "Authorization: Bearer $token" -H 'Content-Type: text/turtle' \
  --data-binary @/srv/fleet.ttl "$server/api/import"
user_check_passes

echo "The server sees a lease end with another user's process"
setpriv --reuid nobody sleep 1000 &
holder=$!
setpriv --reuid gpukg --regid gpukg --clear-groups \
  gpukg allocate --quiet --pid "$holder" --store "$store" > /dev/null
eventually prints '"held"' get /api/allocations
kill "$holder"
eventually prints '"lapsed"' get '/api/allocations?all=1'

echo "With credentials, watch launches a kernel and reports it to the server"
save /etc/gpukg/token <<< "$token"
save /etc/gpukg/serve.env <<< 'GPUKG_OPTIONS=--listen 0.0.0.0:8080'
save /etc/gpukg/watch.env << END
GPUKG_SERVER=$server
GPUKG_OPTIONS=--launch --host node2 --interval 5s --probe-timeout 4m
END
for unit in "${units[@]}"; do
  save "/etc/systemd/system/$unit.service.d/token.conf" << 'END'
[Service]
LoadCredential=token:/etc/gpukg/token
Environment=GPUKG_TOKEN_FILE=%d/token
END
done
systemctl daemon-reload
systemctl restart "${units[@]}"
eventually prints node2 gpukg query --saved tested --store "$store"
shows gpukg-serve NRestarts 0

echo "A killed server comes back"
systemctl kill --signal KILL gpukg-serve
eventually shows gpukg-serve NRestarts 1
eventually prints '"node2"' get /api/devices
shows gpukg-watch ActiveState active

echo "An upgrade restarts them"
before=$(systemctl show --value -p MainPID gpukg-serve)
dpkg -i /root/gpukg.deb > /dev/null
both_show ActiveState active
[[ $(systemctl show --value -p MainPID gpukg-serve) != "$before" ]]
eventually get /api/devices

echo "Both stop cleanly"
systemctl stop gpukg-watch gpukg-serve
both_show Result success
user_check_passes

echo "A purge stops them, and keeps the store"
systemctl start "${units[@]}"
eventually get /api/devices
dpkg --purge gpukg > /dev/null
both_show ActiveState inactive
[[ -s $store && ! -e /var/cache/gpukg ]]
[[ -z $(find /etc/systemd/system -xtype l -name 'gpukg*') ]]

echo "No stop was taken for a driver's crash"
journal=$(journalctl -u gpukg-watch)
[[ $journal == *Stopped* && $journal != *crashed* ]]

echo "All steps passed"
