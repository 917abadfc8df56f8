# shellcheck shell=bash
# What the manual's commands reach in place of other machines and their tools.
# terminal.py puts their answers in $ANSWERS.

no_stand_in() {
  echo "tests/docs/stand_ins.sh has no stand-in for: $*" >&2
  return 99
}

ssh() {
  local HOST=$1
  shift
  [ "$1" != TZ=UTC ] || shift
  "$@"
}

nvidia-smi() {
  case $* in
    "") cat "$FIXTURES/gpu07.txt" ;;
    "-q -x") cat "$ANSWERS/${HOST:-gpu07}.xml" ;;
    "topo -m") cat "$FIXTURES/gpu07.topo" ;;
    *) no_stand_in nvidia-smi "$@" ;;
  esac
}

rocm-smi() {
  case $* in
    "-a --showmeminfo all --json") cat "$FIXTURES/amd01.json" ;;
    *) no_stand_in rocm-smi "$@" ;;
  esac
}

sudo() {
  case $* in
    "dmesg --time-format iso") cat "$ANSWERS/dmesg" ;;
    *) no_stand_in sudo "$@" ;;
  esac
}

scontrol() {
  local records=$FIXTURES/../../fixtures/schedulers/cluster.txt
  case $* in
    "-d show node") sed '/^PartitionName/,$d' "$records" ;;
    "show partition") sed -n '/^PartitionName/,$p' "$records" ;;
    *) no_stand_in scontrol "$@" ;;
  esac
}

kubectl() {
  local records=$FIXTURES/../../fixtures/schedulers
  case $* in
    "get nodes -o json") cat "$records/nodes.json" ;;
    "get resourceslices -o yaml") cat "$records/slices.yaml" ;;
    *) no_stand_in kubectl "$@" ;;
  esac
}

curl() { command curl --disable --silent --show-error --fail --noproxy '*' "$@"; }
