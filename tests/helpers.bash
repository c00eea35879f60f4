# shellcheck shell=bash
# Loaded by every Bats file. scripts/test sets DFT_DEPS (the real DFTracer installs) and DFT_BUILD.
bats_require_minimum_version 1.5.0

REPO=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export REPO
# shellcheck source=scripts/lib/places.sh
. "$REPO/scripts/lib/places.sh"

export WHEELS=$DFT_DEPS/wheels VENV=$DFT_DEPS/venv
export PREFIX_IN_PLACE=$DFT_DEPS/prefix PREFIX_MOVED=$DFT_DEPS/prefix-moved
export PATH=$DFT_BUILD/bin:$PATH
export XDG_CACHE_HOME=$BATS_RUN_TMPDIR/cache
unset VIRTUAL_ENV CONDA_PREFIX CMAKE_PREFIX_PATH LD_LIBRARY_PATH CC CXX CFLAGS CXXFLAGS LDFLAGS \
  "${!DFTRACER_@}"

# Prints the reference releases, oldest first; each is a folder in $WHEELS.
wheel_versions() {
  sed -n 's/.*==//p' "$REPO/tests/wheels.txt"
}

fail() {
  printf '%s\n' "$@" >&2
  return 1
}

assert_contains() {
  [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

refute_contains() {
  [[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

assert_equal() {
  [[ $1 == "$2" ]] || fail "expected: $2" "but got:  $1"
}

# After `run`.
assert_status() {
  [[ ${status-} == "$1" ]] || fail "expected status $1, got ${status-}" "${output-}" "${stderr-}"
}

# run_traced FOLDER [NAME=VALUE]... PROGRAM [ARGUMENT]...
# Runs an absolute PROGRAM inside FOLDER, with nothing in its environment but the settings for a
# plain-text trace.
run_traced() {
  local folder=$1
  shift
  mkdir -p "$folder"
  (cd "$folder" && env -i LD_BIND_NOW=1 DFTRACER_ENABLE=1 DFTRACER_INIT=FUNCTION \
    DFTRACER_LOG_FILE="$PWD/trace" DFTRACER_DATA_DIR=all DFTRACER_INC_METADATA=1 \
    DFTRACER_ENABLE_AGGREGATION=0 DFTRACER_TRACE_COMPRESSION=0 "$@")
}

# assert_traced FOLDER EVENT: a trace there holds the program's own EVENT, a POSIX event and its
# closing record.
assert_traced() {
  local wanted
  for wanted in "\"name\":\"$2\",\"cat\":\"C\(PP\)\?_APP\"" '"cat":"POSIX"' '"name":"end"'; do
    if ! zgrep -q "$wanted" "$1"/*.pfw*; then
      fail "no $wanted in the traces in $1" "$(ls -l "$1")"
      return
    fi
  done
}
