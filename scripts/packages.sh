# shellcheck shell=bash
# The Debian packages that gpukg needs. The other scripts source this file.

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v dpkg-query > /dev/null; then
    echo "This is not Debian. Going on as if these were installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2> /dev/null) != *ii* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  if ((EUID != 0)); then
    if ! command -v sudo > /dev/null; then
      echo "Run this as root first: apt-get install ${missing[*]}" >&2
      return 2
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# PoCL is an OpenCL driver for the CPU, so that any machine has a device.
install_build_packages() {
  install_packages gcc libc6-dev cmake ninja-build pkgconf \
    nettle-dev libgmp-dev libraptor2-dev librdf0-dev libpcre2-dev \
    libunistring-dev libjansson-dev libyaml-dev libexpat1-dev libsqlite3-dev \
    libmicrohttpd-dev libcurl4-gnutls-dev libjs-codemirror \
    ocl-icd-opencl-dev pocl-opencl-icd "$@"
}

# Debian has no kube-apiserver. Without one, the webhook's tests are skipped.
install_kubernetes() {
  if [[ ! -x build-kubernetes/bin/kube-apiserver ]] && command -v micromamba > /dev/null; then
    micromamba create -q -y -p "$PWD/build-kubernetes" -c conda-forge \
      kubernetes-server kubernetes-client etcd ||
      echo "Kubernetes could not be installed, so its tests are skipped." >&2
  fi
}

# Debian's prometheus package would start a daemon, so this only unpacks the
# checker from it.
fetch_promtool() {
  if command -v promtool > /dev/null || ! command -v apt-get > /dev/null ||
    [[ -x build-tools/promtool ]]; then
    return
  fi
  mkdir -p build-tools
  (
    cd build-tools || exit
    apt-get download -qq prometheus ||
      { apt-get update -qq && apt-get download -qq prometheus; }
    dpkg-deb --fsys-tarfile prometheus_*.deb |
      tar -x --strip-components 3 ./usr/bin/promtool
    rm prometheus_*.deb
  )
}

# Debian has no Oxigraph. Without micromamba, the test that needs it is skipped.
fetch_oxigraph() {
  if [[ ! -x build-tools/oxigraph/bin/python ]] &&
    command -v micromamba > /dev/null; then
    micromamba create -y -q -p "$PWD/build-tools/oxigraph" \
      --override-channels -c conda-forge pyoxigraph ||
      echo "Oxigraph could not be installed, so its test is skipped." >&2
  fi
}

install_test_packages() {
  install_kubernetes
  install_build_packages libcmocka-dev python3 python3-rdflib raptor2-utils \
    slurmctld slurmd slurm-client slurm-wlm-basic-plugins munge \
    chromium chromium-driver python3-selenium fonts-liberation \
    clang dpkg-dev file lintian man-db groff-base zsh bash-completion systemd \
    curl openssl oclgrind locales clinfo clpeak gringo lua5.1 "$@"
  fetch_promtool
  fetch_oxigraph
}
