#!/usr/bin/env bats
# dft-probe run under a real Slurm of two nodes.
# shellcheck disable=SC2016 # The jobs' shells expand their own variables.
load run
load slurm

setup_file() {
  export BATS_NO_PARALLELIZE_WITHIN_FILE=true
  unset "${!SLURM_@}"
  build_programs
  start_slurm "$BATS_FILE_TMPDIR/slurm"
}

teardown_file() { stop_slurm "$BATS_FILE_TMPDIR/slurm"; }

@test "srun: each rank on both nodes is traced, and knows its rank and the job's size" {
  probe run --out out -- srun -N 2 -n 3 sh -c 'echo "$SLURMD_NODENAME" >>nodes; "$0"' \
    "$BIN/link-only"
  assert_clean
  assert_equal "$(sort -u nodes | paste -sd ' ')" 'n1 n2'
  assert_equal "$(recorded out rank) of $(recorded out ranks)" '0 1 2 of 3 3 3'
  probe run -- srun --mpi=pmi2 -N 2 -n 2 "$BIN/link-only"
  assert_clean
  assert_contains "$output" '2 processes, all whole'
}

@test "srun --export=NONE: tracing reaches the tasks, and nothing else of the user's does" {
  script task 'echo "${PRIVATE-unset} ${FROM_PROLOG-unset} $*" >>seen; "$1"'
  script prolog 'echo export FROM_PROLOG=yes'
  PRIVATE=1 SLURM_TASK_PROLOG=$PWD/prolog probe run --out 'my tráces, 100%' -- srun --export=NONE \
    -N 2 ./task "$BIN/app" --mode test
  assert_clean
  assert_contains "$output" '2 processes, all whole'
  assert_equal "$(sort -u seen)" "unset yes $BIN/app --mode test"
  SRUN_EXPORT_ENV=NONE probe run --preload --root "$CURRENT" -- srun -N 2 "$BIN/plain"
  assert_clean
  assert_contains "$output" '2 processes, all whole'
  probe --root "$CURRENT" --lang c --launcher \
    'srun --export=NONE -n 1 /usr/bin/env PATH=/usr/bin mpirun.mpich -launcher fork -n 1' \
    --cc mpicc.mpich
  assert_clean
}

@test "srun --multi-prog: each program is traced, and a rank that is not is named" {
  printf '%s\n' "0 $BIN/app" "1 $BIN/link-only" "2 $BIN/plain" >programs
  probe run -- srun -N 2 -n 3 --multi-prog programs
  assert_reports 1 'error[missing-ranks]: 1 of 3 ranks' 'ranks not seen: 2' 'add --preload'
  probe run --preload --root "$CURRENT" -- srun -N 2 -n 3 --multi-prog programs
  assert_clean
  assert_contains "$output" '3 processes, all whole'
}

@test "sbatch: the folder is kept for the queued job, whose steps are all traced" {
  script job "srun '$BIN/app'; srun -n 3 '$BIN/link-only'"
  probe run -- sbatch --hold --export=NONE -N 2 --ntasks-per-node=2 job
  assert_reports 0 'trace    skipped  the job is queued' 'next: dft-report traces/run-1'
  scontrol release "$(squeue --noheader --format=%i --states=PENDING)"
  wait_for queue_is_empty
  run -0 dft-report traces/run-1
  assert_contains "$output" '7 processes, all whole'
}

@test "sbatch --wait: a rank that is missing from one step is not hidden by another step's" {
  script job "srun '$BIN/app'; srun sh -c '[ \$SLURM_PROCID = 1 ] || $BIN/app'"
  probe run -- sbatch --wait -N 2 job
  assert_reports 1 'error[missing-ranks]: 1 of 4 ranks' 'ranks not seen in job'
}

@test "scancel: a job that is ended leaves whole traces, marked as killed" {
  # The shell outlasts its parent, which would otherwise see it fail and end before its own signal
  # came.
  script linger "trap '' TERM; echo >>ready; while kill -0 \$PPID; do sleep 0.1; done"
  script job "exec dft-probe run --out out -- srun '$BIN/app' 'exec ./linger'"
  id=$(sbatch --parsable -N 2 --output=log job)
  wait_for awk 'END { exit NR != 2 }' ready 2>/dev/null
  scancel "$id"
  wait_for queue_is_empty
  run dft-report out
  assert_contains "$output" '2 processes, all whole, 2 killed'
  assert_contains "$output" 'signal 15'
  assert_equal "$(zcat out/*.pfw.gz | jq -s 'map(select(.name == "write").args.ret) | add')" 4
}
