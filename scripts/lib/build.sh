# shellcheck shell=sh
# Helps the repository's scripts to report and to build the kit. The caller has read places.sh.

# Announces the next step.
step() {
  printf '\n== %s\n' "$*" >&2
}

# die STATUS MESSAGE
die() {
  printf '%s\n' "$2" >&2
  exit "$1"
}

# quietly COMMAND...: shows the output only if the command fails. Leaves it in $output.
quietly() {
  if ! output=$("$@" 2>&1); then
    printf '%s\n' "$output" >&2
    return 1
  fi
}

# build_kit FOLDER TARGETS [CMAKE_OPTION]...
build_kit() {
  folder=$1 targets=$2
  shift 2
  # Someone waits for these builds, which mostly start from scratch, and a unity build does that
  # much faster. A build folder that the user has made keeps its own setting.
  if [ ! -f "$folder/CMakeCache.txt" ]; then
    set -- -DCMAKE_UNITY_BUILD=ON "$@"
  fi
  quietly cmake -S "$REPO" -B "$folder" "$@" || return
  # shellcheck disable=SC2086 # There may be several targets.
  cmake --build "$folder" --parallel "$DFT_JOBS" --target $targets
}

# This applies to a new build folder. One that the user has made keeps its generator.
export CMAKE_GENERATOR=Ninja
