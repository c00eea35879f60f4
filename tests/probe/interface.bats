#!/usr/bin/env bats
# Options, JSON, time limits and interrupts.
load probe

@test "--json gives one versioned document with the stages and where each library loads from" {
  dft-probe --root "$PREFIX_MOVED" --lang c --json >out.json
  assert_equal "$(jq -c '[.format, .format_version, .ok, .install.features, .diagnostics]' \
    out.json)" '["dft-probe/check",1,true,["mpi","hdf5"],[]]'
  assert_equal "$(jq -r '[.stages[] | .name + "=" + .status] | join(" ")' out.json)" \
    'locate=ok include=ok link=ok load=ok run=ok trace=ok'
  assert_equal "$(jq -r '.languages[0].libraries[] | select(.name | test("brahma")).path' \
    out.json)" "$PREFIX_MOVED/lib/libbrahma.so.1"
}

@test "after a failure the later stages are skipped, in text and in JSON" {
  probe --root .
  assert_reports 1 'error[wrong-root]' 'locate   FAIL' 'trace    skipped  locate failed'
  run --separate-stderr dft-probe --root . --json
  assert_status 1
  assert_equal "$(jq -c '[.ok, .install, .stages[5].status, .diagnostics[0].name]' <<<"$output")" \
    '[false,null,"skipped","wrong-root"]'
}

@test "list says which candidate is taken, and why each other is not" {
  DFTRACER_PREFIX=$PWD VIRTUAL_ENV=$VENV CONDA_PREFIX=$WHEELS/2.0.3 probe list
  assert_status 0
  assert_equal "$(head -n 3 <<<"$output" | tr -s ' ')" "\
rejected DFTRACER_PREFIX $PWD: holds no DFTracer
taken VIRTUAL_ENV $VENV: DFTracer $(dft-config --root "$VENV" --modversion)
usable CONDA_PREFIX $WHEELS/2.0.3: DFTracer 2.0.3"
  DFTRACER_ROOT=$VENV probe list
  assert_reports 0 'note[root-is-exclusive]'
  probe list --root .
  assert_reports 1 'error[wrong-root]'
}

@test "list shows a venv once, however the search reaches it, and still shows its twin" {
  ln -s "$VENV" .venv
  copy_install "$VENV" venv
  VIRTUAL_ENV=$VENV PATH=$VENV/bin:$PATH dft-probe list --json >out.json
  usable='[.candidates[] | select(.status != "rejected").origin]'
  assert_equal "$(jq -c "$usable" out.json)" '["VIRTUAL_ENV","project venv"]'
}

@test "a hint that the search passes over is reported" {
  DFTRACER_PREFIX=/absent VIRTUAL_ENV=$VENV probe --lang c
  assert_reports 0 'warning[wrong-root]: DFTRACER_PREFIX' 'help: correct DFTRACER_PREFIX' \
    'trace    ok'
}

@test "--python probes that interpreter's DFTracer and no other" {
  VIRTUAL_ENV=$WHEELS/2.0.3 dft-probe --python "$VENV/bin/python" --lang c --json >out.json
  assert_contains "$(jq -r .install.core out.json)" "$VENV/"
}

@test "wrong usage gives status 2" {
  for arguments in '--lang fortran' '--require cuda' '--timeout 0' '--cc "gcc' \
    binary run frobnicate '--root a --python b' 'run --bad -- true' 'run --root a -- true' \
    '--python absent' '--project absent' "--root $BATS_TEST_FILENAME" --bad; do
    read -ra words <<<"$arguments"
    probe "${words[@]}"
    assert_reports 2 'error[usage]'
  done
  probe --root "$CURRENT" --work-dir absent
  assert_reports 2 'error[unwritable-file]' 'with --work-dir'
  probe --launcher ''
  assert_reports 2 'error[usage]'
}

@test "--keep leaves what the printed command needs" {
  CFLAGS=-Dwrite=3 probe --root "$CURRENT" --lang c --keep --work-dir .
  assert_reports 1 'error[compile-failed]'
  command=$(sed -n 's/^  \$ //p' <<<"$output")
  run ! sh -c "$command"
  sh -c "${command/-Dwrite=3/}"
}

@test "a compiler that leaves an object file here, as h5cc does, neither litters nor overwrites" {
  # shellcheck disable=SC2016
  script littering-cc 'for word; do
    case $word in *.c) : >"$(basename "$word" .c).o" ;; esac
  done; exec cc "$@"'
  echo mine >probe.o
  probe --root "$CURRENT" --lang c --cc ./littering-cc
  assert_clean
  assert_equal "$(ls -A) $(cat probe.o)" $'littering-cc\nprobe.o mine'
}

@test "a cross build is linked, and says that it was not run" {
  # shellcheck disable=SC2016
  script cross-cc 'cc "$@" && for word; do
    [ "$previous" != -o ] || printf "\026\000" | dd of="$word" bs=1 seek=18 conv=notrunc status=none
    previous=$word
  done'
  probe --root "$CURRENT" --lang c --cc ./cross-cc
  assert_reports 0 'link     ok' 'run      skipped  built for 64-bit IBM Z' 'trace    skipped'
}

@test "timed-out: a compiler that hangs is stopped with its children" {
  script slow-cc 'sleep 2 & echo $! >pid; wait; exec cc "$@"'
  probe --root "$CURRENT" --lang c --cc ./slow-cc --timeout 1
  assert_reports 1 'error[timed-out]' 'the C compiler did not finish in 1 s' '$ ./slow-cc'
  is_gone "$(cat pid)"
  assert_no_stray_files
  probe --root "$CURRENT" --lang c --cc ./slow-cc --timeout 60
  assert_clean
}

@test "Ctrl-C and SIGTERM leave no process and no file" {
  script hanging-cc 'sleep 600 & echo $! >>pids; wait'
  for signal in INT TERM; do
    : >pids
    env --default-signal=INT dft-probe --root "$CURRENT" --cc ./hanging-cc --cxx ./hanging-cc &
    wait_for awk 'END { exit NR != 2 }' pids
    kill -s "$signal" $!
    wait $! || ended=$?
    assert_equal "$(kill -l "$ended")" "$signal"
    while read -r pid; do wait_for is_gone "$pid"; done <pids
    assert_no_stray_files
  done
}

@test "a launcher that hangs is stopped with its ranks" {
  script rank 'echo $$ >>pids; exec sleep 600'
  for mpi in openmpi mpich; do
    : >pids
    dft-probe --root "$CURRENT" --lang c --cc "mpicc.$mpi" --launcher "mpirun.$mpi -n 2 ./rank" &
    wait_for awk 'END { exit NR != 2 }' pids
    kill $!
    wait $! || :
    while read -r pid; do wait_for is_gone "$pid"; done <pids
    assert_no_stray_files
  done
}

@test "kit-incomplete: dft-probe was copied without dft-config" {
  cp "$DFT_BUILD/bin/dft-probe" .
  run ./dft-probe list --root "$CURRENT"
  assert_reports 1 'error[kit-incomplete]'
  ln -s "$DFT_BUILD/bin/dft-config" .
  run ./dft-probe list --root "$CURRENT"
  assert_clean
}
