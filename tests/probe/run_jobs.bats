#!/usr/bin/env bats
# dft-probe run: launchers, ranks and batch scripts.
load run

@test "two-mpi-libraries: a preloaded DFTracer that was built with another MPI" {
  mpicc.mpich -DPLAIN -DWITH_MPI "$FIXTURES/app.c" -o app
  probe run --preload --root "$PREFIX_IN_PLACE" -- mpirun.mpich -n 1 ./app
  assert_contains "$output" 'error[two-mpi-libraries]'
  probe run --preload --root "$CURRENT" -- mpirun.mpich -n 1 ./app
  assert_clean
}

@test "preloaded: only the ranks are traced, never the launcher or Open MPI's daemon" {
  for mpi in openmpi mpich; do
    probe run -- "mpirun.$mpi" -n 2 "$BIN/link-only.$mpi"
    assert_clean
    assert_contains "$output" '2 processes, all whole'
  done
  probe run -- mpirun.openmpi -n 1 "$BIN/link-only.openmpi" : -n 1 "$BIN/link-only.openmpi"
  assert_reports 0 '2 processes, all whole'
  probe run -- "$BIN/link-only.openmpi"
  assert_clean
  assert_contains "$output" '1 process, whole'
}

@test "settings reach the ranks of launchers that pass on no environment" {
  # shellcheck disable=SC2016
  script srun 'shift 5; env -i "$@" & env -i "$@"; wait'
  for program in app link-only; do
    probe run -- ./srun --export=NONE -J test -n 2 "$BIN/$program"
    assert_clean
    assert_contains "$output" '2 processes, all whole'
  done
  probe run -- mpirun.mpich -genvnone -n 2 "$BIN/app.mpich"
  assert_reports 0 '2 processes, all whole'
}

@test "settings reach the ranks that Open MPI starts on another node" {
  # In place of ssh: it runs the command here, with a login's empty environment.
  script agent ': >used; shift; exec env -i PATH=/usr/bin:/bin sh -c "$*"'
  probe run -- mpirun.openmpi --mca plm_rsh_agent "$PWD/agent" --host 127.0.0.2:2 -n 2 "$BIN/link-only.openmpi"
  assert_reports 0 '2 processes, all whole'
  [[ -e used ]]
}

@test "missing-ranks" {
  # shellcheck disable=SC2016
  script rank '[ "$PMI_RANK" = 0 ] || DFTRACER_LOG_FILE=/absent/trace; exec "$@"'
  probe run -- mpirun.mpich -n 2 ./rank "$BIN/app.mpich"
  assert_reports 1 'error[missing-ranks]: 1 of 2 ranks'
  probe run -- mpirun.mpich -n 2 "$BIN/app.mpich"
  assert_clean
}

@test "wrappers are not preloaded, and a script's arguments stay as they are" {
  script bind 'export BOUND=1
exec "$@"'
  probe run --preload --root "$CURRENT" -- mpirun.mpich -n 2 ./bind env A=1 nice "$BIN/plain"
  assert_clean
  assert_contains "$output" '2 processes, all whole'
  # shellcheck disable=SC2016
  script driver 'echo "$1" >first; "$1"'
  probe run -- ./driver "$BIN/link-only"
  assert_status 0
  assert_equal "$(cat first)" "$BIN/link-only"
}

@test "a shell's trace does not stand in for a program's" {
  printf '%s\n' '#!/bin/bash' 'echo a >log; echo b >>log' "[ \"\$PMI_RANK\" != 0 ] || '$BIN/plain'" : >rank
  chmod +x rank
  probe run --preload --root "$CURRENT" -- mpirun.mpich -n 2 ./rank
  assert_reports 1 'error[missing-ranks]: 1 of 2 ranks' 'bash x2, plain x1'
  probe run --preload --root "$CURRENT" -- ./rank
  assert_reports 0 'warning[only-shells-traced]'
  PMI_RANK=0 probe run --preload --root "$CURRENT" -- ./rank
  assert_status 0
  refute_contains "$output" only-shells
}

@test "each program of a coupled job is examined and counted" {
  probe run -- mpirun.mpich -n 1 "$BIN/app.mpich" : -n 2 "$BIN/link-only.mpich"
  assert_clean
  assert_contains "$output" '3 processes, all whole'
  probe run -- mpirun.mpich -n 1 "$BIN/app.mpich" : -n 1 env DFTRACER_ENABLE=0 "$BIN/app.mpich"
  assert_reports 1 'error[missing-ranks]: 1 of 2 ranks'
}

@test "settings in the command are the user's too" {
  LD_PRELOAD=libm.so.6 probe run -- mpirun.openmpi -n 1 -x LD_PRELOAD -x DFTRACER_LOG_FILE=mine/stem \
    "$BIN/link-only.openmpi" 'printenv LD_PRELOAD >seen; :'
  assert_reports 0 'next: dft-report mine'
  assert_contains "$(cat seen)" 'libdftracer_preload.so:libm.so.6'
}

@test "launcher-mismatch, inside-a-rank and ranks-unchecked" {
  probe run -- mpirun.openmpi -n 2 "$BIN/app.mpich"
  assert_contains "$output" 'warning[launcher-mismatch]'
  run mpirun.mpich -n 2 dft-probe run -- "$BIN/app"
  assert_reports 0 'warning[inside-a-rank]'
  probe run -- mpirun.mpich "$BIN/app.mpich"
  assert_reports 0 'note[ranks-unchecked]'
  probe run -- mpirun.mpich -n 2 "$BIN/app.mpich"
  assert_clean
  refute_contains "$output" 'note['
}

@test "--print-env serves each step of one script" {
  for step in "one $BIN/app" "two mpirun.openmpi -n 2 $BIN/link-only.openmpi" "three $BIN/app"; do
    read -ra words <<<"$step"
    settings=$(dft-probe run --print-env --out "${words[0]}" -- "${words[@]:1}" 2>log)
    refute_contains "$(cat log)" 'warning['
    eval "$settings"
    "${words[@]:1}"
  done
  assert_equal "$(count_traces two) ${OMPI_MCA_mca_base_env_list-unset}" '2 unset'
  assert_traced one save
  assert_traced three save
}

@test "--print-env gives what a batch script needs, and runs nothing" {
  folder="it's \$(here)"
  dft-probe run --print-env --out "$folder" >settings
  dft-probe run --print-env --out second -- mpirun.openmpi -n 2 "$BIN/link-only.openmpi" >mpi-settings
  [[ ! -e data ]]
  sh -c ". ./settings && cd '$TMPDIR' && '$BIN/app'"
  assert_traced "$folder" save
  sh -c ". ./mpi-settings && mpirun.openmpi -n 2 '$BIN/link-only.openmpi'"
  assert_equal "$(count_traces second)" 2
}

@test "preload-not-exported" {
  run --separate-stderr dft-probe run --print-env --out out -- mpirun.mpich -n 2 "$BIN/link-only.mpich"
  settings=$output output=${stderr-}
  assert_reports 0 'warning[preload-not-exported]'
  sh -c "$settings"$'\n'"$(help_after 'start the program as: ')"
  assert_equal "$(count_traces out)" 2
  run --separate-stderr dft-probe run --print-env --out serial -- "$BIN/link-only"
  settings=$output output=${stderr-}
  sh -c "$settings"$'\n'"$(help_after 'start the program as: '); cp data copy"
  assert_equal "$(count_traces serial)" 1
}
