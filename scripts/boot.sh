#!/usr/bin/env bash
# Tries the Debian package in a new, minimal Debian that boots under QEMU.
set -euo pipefail

usage() {
  cat << 'END'
Usage: scripts/boot.sh PACKAGE [MIRROR]

Installs PACKAGE into a new Debian of this machine's release, boots that without a
network, and runs tests/install/guest.sh there. It needs root on x86-64, and 4 GB
in $TMPDIR. Exits 1 if a step fails.

Example: sudo scripts/boot.sh build-release/gpukg_*.deb
END
}

case ${1-} in -h | --help) usage && exit ;; esac
if (($# > 2 || EUID != 0)) || [[ ! -f ${1-} ]]; then
  usage >&2
  exit 2
fi
package=$(realpath "$1")
cd "$(dirname "$0")/.."
source scripts/packages.sh
install_packages debootstrap e2fsprogs qemu-system-x86

work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
root=$work/root

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
echo "Installing Debian $release" >&2
debootstrap --variant=minbase \
  --include=systemd-sysv,udev,dbus,linux-image-cloud-amd64,procps \
  "$release" "$root" "${@:2}" > /dev/null
cp "$package" "$root/root/gpukg.deb"
# The package comes first and alone, so that only its own dependencies serve it.
DEBIAN_FRONTEND=noninteractive chroot "$root" sh -ec '
  apt-get update -qq
  apt-get install -y -qq -o Dpkg::Use-Pty=0 /root/gpukg.deb
  gpukg --version
  apt-get install -y -qq -o Dpkg::Use-Pty=0 curl
  apt-get clean' > /dev/null
cp tests/install/guest.sh "$root/root/"
cp examples/fleet.ttl "$root/srv/"
echo node1 > "$root/etc/hostname"
mke2fs -q -t ext4 -d "$root" "$work/disk" 2G

echo "Booting it" >&2
timeout 30m qemu-system-x86_64 -accel tcg -cpu Nehalem -smp 2 -m 2G -nic none \
  -display none -no-reboot -serial "file:$work/console" -serial "file:$work/steps" \
  -drive "file=$work/disk,format=raw,if=virtio" \
  -kernel "$root/vmlinuz" -initrd "$root/initrd.img" \
  -append 'root=/dev/vda rw console=ttyS0 panic=-1 systemd.run="/bin/bash /root/guest.sh"
           systemd.wants=multi-user.target' || true
if [[ -s $work/steps ]]; then
  cat "$work/steps"
else
  tail -n 40 "$work/console"
fi
grep -q '^All steps passed' "$work/steps"
