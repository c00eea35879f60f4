# shellcheck shell=bash
# Shared by the tests of dft-report.

# build_known VERSION: prints the path of known.c built against that wheel, compiling it only once.
# It has DFTracer's own macros, since the front header would mend the faults that the report
# must cope with.
build_known() {
  local program=$BATS_RUN_TMPDIR/report-known-$1
  (
    flock 9
    read -ra libraries <<<"$(dft-config --root "$WHEELS/$1" --libs)"
    [[ -x $program ]] ||
      cc -I"$WHEELS/$1/dftracer/include" -fopenmp -pthread "$REPO/tests/report/known/known.c" \
      -o "$program" "${libraries[@]}"
  ) 9>"$program.lock" >&2 && echo "$program"
}

# play VERSION [NAME=VALUE]... SCENE [ARGUMENT]...: adds a trace to the folder t.
play() {
  local program settings=()
  program=$(build_known "$1")
  shift
  while [[ $1 == *=* ]]; do
    settings+=("$1")
    shift
  done
  run_traced t DFTRACER_TRACE_COMPRESSION=1 "${settings[@]}" "$program" "$@"
}

# query FILTER [ARGUMENT]...: of the JSON report on t.
query() {
  local filter=$1
  shift
  { dft-report t --json "$@" || true; } | jq -rc "$filter"
}

# Each path of calls in t's tree, with its calls and the bytes read and written at or below it.
call_paths() {
  # shellcheck disable=SC2016 # jq's variables
  query '.tree as $tree |
    def path: if .depth == 1 then .name else ($tree[.parent] | path) + ";" + .name end;
    .tree[1:][] | "\(path) \(.calls) \(.bytes_read) \(.bytes_written)"' | LC_ALL=C sort
}

# assert_verdict STATUS DIAGNOSTICS [ARGUMENT]...: of the report on t. DIAGNOSTICS are names,
# separated by spaces.
assert_verdict() {
  local expected=$1 names=$2
  shift 2
  run dft-report t "$@"
  assert_status "$expected"
  assert_equal "$(query '[.diagnostics[].name] | join(" ")' "$@")" "$names"
}
