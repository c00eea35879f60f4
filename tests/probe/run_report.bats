#!/usr/bin/env bats
# dft-probe run, going on to dft-report.
# shellcheck disable=SC2016,SC2154 # The inner shell expands $0; run sets $stderr.
load probe

setup_file() {
  export APP=$BATS_FILE_TMPDIR/app
  build "$CURRENT" "$APP"
}

@test "--source and --html report on this run alone, and leave standard output to the command" {
  mkdir -- '-my src'
  cp "$FIXTURES/app.c" './-my src'
  dft-probe run --out traces -- "$APP"
  run --separate-stderr dft-probe run --out traces --source './-my src' --html 'my page.html' -- \
    sh -c '"$0"; echo mine' "$APP"
  assert_status 0
  assert_equal "$output" mine
  for text in ': 1 process, whole' 'Coverage: 1 of 1 annotation fired' 'wrote my page.html' \
    'traces in traces/run-2'; do
    assert_contains "$stderr" "$text"
  done
  refute_contains "$stderr" several-runs
  grep -q '"name":"save"' 'my page.html'
}

@test "the report is made without another program, and each trace is opened once" {
  strace -o calls -e trace=openat,execve -e signal=none dft-probe run --out t --html page.html -- \
    "$APP"
  refute_contains "$(cat calls)" dft-report
  assert_equal "$(grep -c 'openat.*\.pfw\.gz' calls)" 1
  grep -q '"name":"save"' page.html
}

@test "a warning that both commands know is given once" {
  DFTRACER_INC_METADATA=0 probe run --no-guard --html page.html -- "$APP"
  assert_reports 0 'warning[harmful-setting]'
  assert_equal "$(grep -c tags-absent <<<"$output")" 1
}

@test "a command that fails keeps its status, and is reported on if its traces are whole" {
  probe run --html page.html -- sh -c '"$0"; exit 7' "$APP"
  assert_reports 7 'the command exited with status 7' 'wrote page.html'
  probe run --source "$FIXTURES" --html 'a b.html' -- sh -c '"$0"; kill -9 $$' "$APP"
  assert_reports 137 'a b.html was not written' \
    "next: dft-report traces/run-2 --source $FIXTURES --html 'a b.html'"
  [ ! -e 'a b.html' ]
}

@test "--source never stops a job from starting, nor its report from being written" {
  mkdir empty
  for source in absent empty; do
    probe run --source "$source" --html "$source.html" -- "$APP"
    assert_reports 0 '1 process, whole' "wrote $source.html"
  done
}

@test "a page that could not be written is refused before the job starts" {
  cp "$APP" app
  for options in '--html absent/page.html' '--html .' '--html app' '--html page.html --json'; do
    read -ra words <<<"$options"
    probe run "${words[@]}" -- touch started
    assert_status 2
  done
  [ ! -e started ]
  cmp app "$APP"
}
