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

assert_clean() {
  run --separate-stderr dft-annotate check "$@"
  assert_status 0
  assert_contains "${stderr-}" '0 errors, 0 warnings, 0 notes'
}
