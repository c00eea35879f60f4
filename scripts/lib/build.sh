# shellcheck shell=sh
# Builds the kit for the repository's scripts. The caller has read places.sh.

step() { printf '\n== %s\n' "$*" >&2; }

# quietly COMMAND...: shows the output only if the command fails.
quietly() {
  output=$("$@" 2>&1) || { printf '%s\n' "$output" >&2 && return 1; }
}

# build_kit FOLDER TARGETS [CMAKE_OPTION]...
build_kit() {
  folder=$1 targets=$2
  shift 2
  # shellcheck disable=SC2086
  quietly cmake -S "$REPO" -B "$folder" "$@" && cmake --build "$folder" --parallel "$DFT_JOBS" --target $targets
}

# Only for a new build folder: one that the user has made keeps its generator.
export CMAKE_GENERATOR=Ninja
