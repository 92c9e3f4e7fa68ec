# shellcheck shell=bash
# Assertions, waits and background processes.

note() { echo "    $*"; }

fail() {
  echo "    FAILED: $*" >&2
  exit 1
}

# await SECONDS WHAT COMMAND...: repeats the command until it succeeds.
await() {
  local limit=$1 what=$2 end=$((SECONDS + $1))
  shift 2
  until "$@" >"$WORK/await.log" 2>&1; do
    ((SECONDS < end)) || fail "waited $limit s for $what: $(cat "$WORK/await.log")"
    sleep 0.25
  done
}

# prints EXPECTED COMMAND...: the command succeeds with exactly this output.
prints() {
  local expected=$1 actual
  shift
  actual=$("$@") || return
  [[ $actual == "$expected" ]] && return
  echo "expected '$expected', got '$actual'" >&2
  return 1
}

# field OBJECT JSONPATH, in the tests' namespace.
field() { k get "$1" -o "jsonpath={$2}"; }

# gone KINDS, in the tests' namespace.
gone() { prints "" k get "$@" --ignore-not-found -o name; }

stop_background() {
  local pid
  for pid in $(jobs -pr); do kill "$pid" 2>/dev/null || true; done
}
