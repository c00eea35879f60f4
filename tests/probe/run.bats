#!/usr/bin/env bats
# dft-probe run: the command, its settings and the verdict.
load run

@test "it traces, and ends with the command that shows the traces" {
  probe run -- "$BIN/app"
  assert_clean
  assert_equal "${lines[-1]}" 'next: dft-report traces/run-1 --source .'
  assert_traced traces/run-1 save
}

@test "streams, arguments and the command's status pass through untouched" {
  # shellcheck disable=SC2016
  run --separate-stderr -7 dft-probe run -- sh -c 'cat; printf "<%s>" "$@"; echo oops >&2; exit 7' sh \
    '' 'a b' '[a,b]' -- --json '$HOME' <<<input
  assert_equal "$output" $'input\n<><a b><[a,b]><--><--json><$HOME>'
  assert_contains "${stderr-}" $'oops\nrun      FAIL     the command exited with status 7'
  [[ ! -e traces ]]
  run --separate-stderr dft-probe --work-dir run run --out run printf '<%s>' '[a,b]' -- --out
  assert_equal "$output" '<[a,b]><--><--out>'
}

@test "signals reach the command, and its death by one becomes ours" {
  script waiter 'trap "echo got >signal; exit 5" USR1 INT; echo $$ >pid; while :; do sleep 0.05; done'
  for case in 'USR1 5' 'INT 5' 'TERM 143'; do
    rm -f pid
    env --default-signal=INT dft-probe run -- ./waiter &
    wait_for test -s pid
    kill -s "${case% *}" $!
    wait $! || ended=$?
    assert_equal "$ended" "${case#* }"
    is_gone "$(cat pid)"
  done
  assert_equal "$(ls -A)" $'pid\nsignal\nwaiter'
}

@test "a terminal's Ctrl-C reaches the command once" {
  script counter 'trap "echo x >>count" INT; : >ready; until [ -s count ]; do sleep 0.05; done; sleep 0.3'
  { wait_for test -e ready && printf '\003' && wait_for test -s count && sleep 0.6; } |
    env --default-signal=INT SHELL=/bin/sh script -qec 'exec dft-probe run -- ./counter' /dev/null >log || :
  assert_equal "$(cat count)" x
  assert_contains "$(cat log)" 'no process was traced'
}

@test "earlier-run: runs never share a folder, even when they start together" {
  for _ in 1 2 3 4; do
    dft-probe run --out out -- "$BIN/app" 2>/dev/null &
    jobs+=($!)
  done
  wait "${jobs[@]}"
  before=$(cksum out/*.pfw*)
  probe run --out out -- "$BIN/app"
  assert_reports 0 'note[earlier-run]' 'dft-report out/run-5' '1 process'
  for folder in out out/run-{2..5}; do assert_equal "$(count_traces "$folder")" 1; done
  assert_equal "$(cksum out/*.pfw*)" "$before"
}

@test "what the user set wins, with a warning where it empties the trace" {
  DFTRACER_LOG_FILE=new/folder/mine DFTRACER_TRACE_COMPRESSION=0 probe run -- "$BIN/app"
  assert_clean
  grep -q '"name":"save"' new/folder/mine-*.pfw
  build "$WHEELS/2.0.3" app # Later releases delete a trace that is left with so few events.
  while read -r setting expected name; do
    run env "$setting" dft-probe run -- ./app
    assert_reports "$expected" "warning[harmful-setting]: $setting" "[$name]"
    run env "$setting" sh -c "$(help_after '') && dft-probe run -- ./app"
    assert_clean
  done <<'END'
DFTRACER_ENABLE=true 1 no-trace
DFTRACER_INIT=HYBRID 0 no-io-events
DFTRACER_DATA_DIR=/absent 0 no-io-events
DFTRACER_DISABLE_IO=1 0 no-io-events
DFTRACER_DISABLE_POSIX=1 0 no-io-events
DFTRACER_INC_METADATA=0 0 tags-absent
END
}

@test "a command that succeeds with a lost trace gives 1" {
  probe run -- "$BIN/app" false
  assert_reports 1 'error[empty-trace]'
  build "$WHEELS/1.0.8" unbuffered
  # shellcheck disable=SC2016
  DFTRACER_TRACE_COMPRESSION=0 probe run --out cut -- sh -c './unbuffered && truncate -s -400 cut/*.pfw'
  assert_reports 1 'error[cut-trace]'
  probe run -- "$BIN/app" true
  assert_reports 0 'trace    ok'
}

@test "a FINI that would call the program's own finalize is refused" {
  echo 'void finalize(void) {}' >own.c
  build "$CURRENT" app own.c
  probe run -- ./app
  assert_reports 1 'error[name-clash]'
  [[ ! -e data && ! -e traces ]]
}

@test "the cause of a lost trace is looked up in the program and the settings" {
  DFTRACER_DATA_DIR=$PWD probe run -- "$BIN/link-only"
  assert_reports 1 'error[no-trace]' 'spells that way' 'help: export DFTRACER_DATA_DIR=all'
  probe run -- mpirun.mpich -n 2 -genv DFTRACER_ENABLE 0 "$BIN/app.mpich"
  assert_reports 1 'likely cause: DFTRACER_ENABLE=0'
  script job "'$BIN/link-only'"
  probe run -- ./job
  assert_reports 1 'the command is a script' 'add --preload'
  probe run --preload --root "$CURRENT" -- ./job
  assert_status 0
  copy_install "$CURRENT" site && build site app && rm -r site
  run -127 dft-probe run -- ./app
  assert_reports 127 'error[stale-install]'
}

@test "no-trace, and --preload for a program that was never linked" {
  probe run -- "$BIN/plain"
  assert_reports 1 'error[no-trace]' "$BIN/plain is not linked with DFTracer" 'looked in traces/run-1'
  for root in "$WHEELS/1.0.8" "$WHEELS/2.0.2" "$VENV" "$PREFIX_MOVED"; do
    probe run --preload --root "$root" -- "$BIN/plain"
    assert_clean
    assert_contains "$output" '1 process, whole; 4 events: 0 application, 4 I/O'
  done
}

@test "preloaded: a program without INIT or FINI gets a whole trace on every wheel" {
  for version in $(wheel_versions); do
    build "$WHEELS/$version" app -DNO_INIT -DNO_FINI
    probe run -- ./app
    assert_clean
    assert_reports 0 'note[preloaded]' '1 process, whole; 5 events: 1 application, 4 I/O'
  done
}

@test "preloaded: Fortran, behind a wrapper, from a moved prefix" {
  printf 'open(10, file="data")\nwrite(10, *) 1\nclose(10)\nend\n' >app.f90
  DFTRACER_ROOT=$PREFIX_MOVED dft-cc gfortran app.f90 -o app
  probe run --out out -- nice env A=1 ./app
  assert_clean
  assert_equal "$(count_traces out)" 1
  zgrep -q '"name":"write","cat":"POSIX"' out/*
}

@test "untraced-helper: the shell of a linked program's system() is no lost rank, but other losses are" {
  probe run --out out -- "$BIN/link-only" 'exec true'
  assert_reports 0 'warning[untraced-helper]' 'trace    ok'
  [[ -n $(find out -name '*.empty') ]]
  probe run -- "$BIN/link-only" "'$BIN/plain'; false"
  assert_reports 1 'error[empty-trace]'
  probe run --preload --root "$CURRENT" -- "$BIN/plain" "bash -c 'kill -KILL \$\$'; true"
  assert_reports 1 'error[empty-trace]'
}

@test "preload-missing" {
  copy_install "$CURRENT" site
  mv site/dftracer/lib64/libdftracer_preload.so .
  probe run --preload --root site -- "$BIN/plain"
  assert_reports 1 'error[preload-missing]'
  [[ ! -e data && ! -e traces ]]
  mv libdftracer_preload.so site/dftracer/lib64
  probe run --preload --root site -- "$BIN/plain"
  assert_clean
}

@test "--json is one document, whatever the command prints" {
  dft-probe run --json -- "$BIN/app" 'echo noise' >out.json
  assert_equal "$(jq -c '[.format, .ok, .command_status, .folder, .processes[0].state, .processes[0].application_events]' \
    out.json)" '["dft-probe/run",true,0,"traces/run-1","whole",1]'
}

@test "a command that cannot start, and an --out that cannot be written" {
  run -127 dft-probe run --out new/folder -- no-such-command
  assert_reports 127 'error[command-not-found]'
  : >file
  probe run -- ./file
  assert_reports 126 'error[command-not-found]' 'Permission denied'
  for folder in file file/below /proc/traces /proc; do
    probe run --out "$folder" -- "$BIN/app"
    assert_reports 2 'error[unwritable-file]' "$folder"
  done
  assert_equal "$(ls -A)" file
}
