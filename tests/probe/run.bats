#!/usr/bin/env bats
# dft-probe run: the command, its settings and the verdict.
# shellcheck disable=SC2016 # The commands' shells expand their own variables.
load run

@test "it traces, and ends with the command that shows the traces" {
  probe run -- "$BIN/app"
  assert_clean
  assert_equal "${lines[-1]}" 'next: dft-report traces/run-1 --source .'
  assert_traced traces/run-1 save
}

@test "streams, arguments and the command's status pass through untouched" {
  run --separate-stderr -7 dft-probe run -- sh -c 'cat; printf "<%s>" "$@"; echo oops >&2; exit 7' \
    sh '' 'a b' '[a,b]' -- --json '$HOME' <<<input
  assert_equal "$output" $'input\n<><a b><[a,b]><--><--json><$HOME>'
  assert_contains "${stderr-}" $'oops\nrun      FAIL     the command exited with status 7'
  [[ ! -e traces ]]
  run --separate-stderr dft-probe --work-dir run run --out run printf '<%s>' '[a,b]' -- --out
  assert_equal "$output" '<[a,b]><--><--out>'
}

@test "signals reach the command, and its death by one becomes ours" {
  script waiter 'trap "echo got >signal; exit 5" USR1 INT; echo $$ >pid
    while :; do sleep 0.05; done'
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
  script counter 'trap "echo x >>count" INT; : >ready
    until [ -s count ]; do sleep 0.05; done; sleep 0.3'
  { wait_for test -e ready && printf '\003' && wait_for test -s count && sleep 0.6; } |
    env --default-signal=INT SHELL=/bin/sh script -qec 'exec dft-probe run -- ./counter' /dev/null \
    >log || :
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
  probe run --out . -- "$BIN/app"
  assert_reports 0 'note[earlier-run]' 'dft-report ./run-2'
}

@test "the user's log file, compression, LD_PRELOAD and ASAN_OPTIONS are kept" {
  DFTRACER_LOG_FILE=new/folder/mine DFTRACER_TRACE_COMPRESSION=0 probe run -- "$BIN/app"
  assert_clean
  grep -q '"name":"save"' new/folder/mine-*.pfw
  library libmine.so 'int getppid(void) { return 12345; }'
  LD_PRELOAD=$PWD/libmine.so probe run -- "$BIN/app" 'echo $PPID >seen'
  assert_clean
  assert_equal "$(cat seen)" 12345
  probe run -- stdbuf -oL "$BIN/link-only" 'echo "$LD_PRELOAD" >seen'
  assert_clean
  assert_contains "$(cat seen)" libstdbuf.so
  build "$CURRENT" sanitized -fsanitize=address
  ASAN_OPTIONS=detect_leaks=0 probe run -- setarch -R ./sanitized 'echo "$ASAN_OPTIONS" >seen'
  assert_clean
  assert_contains "$(cat seen)" :detect_leaks=0
}

@test "settings that harm DFTracer get a warning under --no-guard, and the guard is immune" {
  build "$WHEELS/2.0.3" app # Later releases delete a trace that is left with so few events.
  printf 'features:\n  io:\n    enable: true\n' >keyless.yaml
  while read -r setting expected name; do
    run env "$setting" dft-probe run --no-guard -- ./app
    assert_reports "$expected" "warning[harmful-setting]: $setting" "[$name]"
    run env "$setting" sh -c "$(help_after '') && dft-probe run --no-guard -- ./app"
    assert_clean
    run env "$setting" dft-probe run -- ./app
    assert_clean
  done <<'END'
DFTRACER_INIT=HYBRID 0 no-io-events
DFTRACER_INC_METADATA=0 0 tags-absent
DFTRACER_CONFIGURATION=keyless.yaml 134 no-trace
END
  DFTRACER_ENABLE=true probe run -- ./app
  assert_reports 1 'warning[harmful-setting]' 'likely cause: DFTRACER_ENABLE=true'
  probe run --no-guard --out $'a\tb' -- ./app
  assert_reports 2 'error[unusable-path]'
  probe run --out $'a\tb' -- ./app
  assert_clean
}

@test "a setting that hides I/O is named before the job starts" {
  for name in DFTRACER_DISABLE_IO DFTRACER_DISABLE_POSIX DFTRACER_DISABLE_STDIO; do
    run env "$name=1" dft-probe run --print-env
    assert_reports 0 "warning[harmful-setting]: $name=1" "help: unset $name"
  done
}

@test "a command that succeeds with a lost trace gives 1" {
  probe run --no-guard -- "$BIN/app" false
  assert_reports 1 'error[empty-trace]'
  DFTRACER_TRACE_COMPRESSION=0 probe run --out cut -- sh -c '"$0" && truncate -s -400 cut/*.pfw' \
    "$BIN/app"
  assert_reports 1 'error[cut-trace]'
}

@test "--every-call records each of many short calls, which are otherwise folded" {
  local copy=(dd if=/dev/zero of=data bs=1 count=20000 status=none)
  probe run --preload --root "$CURRENT" --out folded -- "${copy[@]}"
  verdict=${lines[0]}
  probe run --preload --root "$CURRENT" --out each --every-call -- "${copy[@]}"
  assert_clean
  assert_equal "${lines[0]}" "$verdict"
  assert_equal "$(zgrep -c '"name":"write"' each/*)" 20000
  (($(zgrep -c '"name":"write"' folded/*) < 5000))
  probe run --every-call --no-guard -- true
  assert_reports 2 'error[usage]'
}

@test "it waits for a program that outlives the command" {
  probe run -- sh -c '(sleep 0.5; "$0") & setsid "$0" "sleep 1.5" &' "$BIN/app"
  assert_clean
  assert_reports 0 'waiting for pid' '2 processes, all whole'
}

@test "still-running: a stray daemon does not hold it, and an orphan that ends is no zombie" {
  script job '"$1"; sleep 600 >/dev/null 2>&1 3>&- & echo $! >pid
orphan=$(sh -c "sleep 0.1 & echo \$!"); while kill -0 "$orphan" 2>/dev/null; do sleep 0.05; done'
  run timeout 60 dft-probe run -- ./job "$BIN/app"
  kill "$(cat pid)"
  assert_reports 0 'warning[still-running]' "pid $(cat pid) (sleep)" '1 process, whole'
  run bash -c 'exec dft-probe run -- "$0" 2> >(cat)' "$BIN/app"
  assert_clean
}

@test "a FINI that would call the program's own finalize is refused" {
  echo 'void finalize(void) {}' >own.c
  build_unsafe "$CURRENT" app own.c
  probe run -- ./app
  assert_reports 1 'error[name-clash]'
  [[ ! -e data && ! -e traces ]]
  probe run -- cp ./app copy
  assert_contains "$output" 'warning[name-clash]'
  cmp app copy
}

@test "the cause of a lost trace is looked up in the program" {
  copy_install "$CURRENT" site && build site app && rm -r site
  run -127 dft-probe run -- ./app
  assert_reports 127 'error[stale-install]'
}

@test "no-trace, and --preload for a program that was never linked" {
  probe run -- "$BIN/plain"
  assert_reports 1 'error[no-trace]' "$BIN/plain is not linked with DFTracer" \
    'looked in traces/run-1'
  for root in "$WHEELS/1.0.8" "$VENV" "$PREFIX_MOVED" no; do
    DFTRACER_ROOT=$root probe run --preload -- "$BIN/plain"
    assert_clean
    assert_contains "$output" '1 process, whole; 4 events: 0 application, 4 I/O'
  done
  probe run --preload --root "$TMPDIR" -- "$BIN/plain"
  assert_reports 1 'error[wrong-root]'
}

@test "a program without INIT or FINI gets a whole trace on every wheel, guarded or not" {
  for version in $(wheel_versions); do
    build "$WHEELS/$version" app -DNO_INIT -DNO_FINI
    for options in -- '--no-guard --'; do
      read -ra words <<<"$options"
      probe run "${words[@]}" ./app
      assert_clean
      assert_contains "$output" '1 process, whole; 5 events: 1 application, 4 I/O'
    done
  done
}

@test "Fortran, inside a script and behind a wrapper, from a moved prefix" {
  printf 'open(10, file="data")\nwrite(10, *) 1\nclose(10)\nend\n' >app.f90
  DFTRACER_ROOT=$PREFIX_MOVED dft-cc gfortran app.f90 -o app
  script job 'nice env A=1 ./app'
  probe run --out out -- ./job
  assert_status 0
  assert_equal "$(count_traces out)" 1
  zgrep -q '"name":"write","cat":"POSIX"' out/*
}

@test "preload-missing" {
  copy_install "$CURRENT" site
  mv site/dftracer/lib64/libdftracer_preload.so .
  probe run --no-guard --preload --root site -- "$BIN/plain"
  assert_reports 1 'error[preload-missing]'
  [[ ! -e data && ! -e traces ]]
  mv libdftracer_preload.so site/dftracer/lib64
  probe run --no-guard --preload --root site -- "$BIN/plain"
  assert_clean
}

@test "--json is one document, whatever the command prints" {
  dft-probe run --json -- "$BIN/app" 'echo noise' >out.json
  assert_equal "$(jq -c '[.format, .ok, .command_status, .folder,
    .processes[0].state, .processes[0].application_events]' \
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
