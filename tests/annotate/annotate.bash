# shellcheck shell=bash
# Shared by the tests of dft-annotate. Each works in its own empty folder.
load ../helpers

# One release of each kind: no cleanup attribute, the last without one, and the current.
export RELEASES=(1.0.8 2.0.3 2.2.0)

setup() {
  mkdir "$BATS_TEST_TMPDIR/project"
  cd "$BATS_TEST_TMPDIR/project" || return
}

# with_release RELEASE COMMAND...
with_release() {
  DFTRACER_ROOT=$WHEELS/$1 "${@:2}"
}

# Copies the sample project here.
copy_sample() {
  cp -r "$BATS_TEST_DIRNAME/sample/." .
}

# events FOLDER: the trace's application events, one JSON object a line. Fails on a broken line.
events() {
  zcat -f "$1"/*.pfw* | grep -a '_APP"' | jq -c 'select(.cat | endswith("_APP"))'
}

# calls FOLDER: "NAME COUNT" for each traced function, by name.
calls() {
  events "$1" | jq -rs 'group_by(.name)[] | "\(.[0].name) \(length)"'
}

# calls_in FOLDER: the same on one line, for the guard's traces.
calls_in() {
  zcat -f "$1"/*.pfw* | grep -a '_APP"' |
    jq -rs 'map(select(.cat | endswith("_APP"))) | group_by(.name) |
    map("\(.[0].name) \(map(.args.dft_cnt // 1) | add)") | join(" ")'
}

# guarded_calls [OPTION] COMMAND...: runs it with dft-probe run, and leaves its output in the file
# `stdout`.
guarded_calls() {
  rm -rf traces
  dft-probe run --out traces "$@" >stdout && calls_in traces
}

# quietly COMMAND...: it succeeds, and has nothing to say.
quietly() {
  run --separate-stderr "$@"
  assert_status 0
  assert_equal "${stderr-}" ''
}

assert_clean() {
  run --separate-stderr dft-annotate check "$@"
  assert_status 0
  assert_contains "${stderr-}" '0 errors, 0 warnings, 0 notes'
}
