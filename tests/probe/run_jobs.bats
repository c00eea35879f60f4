#!/usr/bin/env bats
# dft-probe run: MPI launchers, ranks and batch scripts.
# shellcheck disable=SC2016 # The jobs' shells expand their own variables.
load run

# In place of ssh: it runs the command here, with a login's empty environment.
write_agent() {
  script agent ': >used; shift; exec env -i PATH=/usr/bin:/bin sh -c "$*"'
  REMOTE=(mpirun.openmpi --mca plm_rsh_agent "$PWD/agent" --mca oob_tcp_if_include lo --host \
    127.0.0.2:2 -n 2)
}

@test "only the ranks are traced, never the launcher or its daemons" {
  for mpi in openmpi mpich; do
    probe run --out "$mpi" -- "mpirun.$mpi" -n 2 "$BIN/link-only.$mpi"
    assert_clean
    assert_equal "$(recorded "$mpi" rank) of $(recorded "$mpi" ranks)" '0 1 of 2 2'
    probe run --preload --root "$CURRENT" -- "mpirun.$mpi" -n 2 "$BIN/plain"
    assert_clean
    assert_contains "$output" '2 processes, all whole'
  done
  probe run -- "$BIN/link-only.openmpi"
  assert_reports 0 '1 process, whole'
}

@test "the command is never changed, and need not name its program" {
  script show 'printf "<%s>" "$@" >arguments; "$1"'
  probe run -- ./show "$BIN/link-only" --launcher mpirun.openmpi -n 4 : srun true
  assert_clean
  assert_equal "$(cat arguments)" \
    "<$BIN/link-only><--launcher><mpirun.openmpi><-n><4><:><srun><true>"
  printf '%s\n' "-n 1 $BIN/link-only" "-n 2 -wdir $TMPDIR $BIN/app" >parts
  script job 'mpirun.openmpi --app parts'
  probe run -- ./job
  assert_clean
  assert_contains "$output" '3 processes, all whole'
}

@test "settings reach Open MPI's ranks on another node, beside -x and mca_base_env_list" {
  write_agent
  probe run --out "it's \$here; 100%" -- "${REMOTE[@]}" "$BIN/link-only.openmpi"
  assert_clean
  assert_contains "$output" '2 processes, all whole'
  [[ -e used ]]
  probe run -- "${REMOTE[@]}" -x MINE=1 "$BIN/app" 'echo "$MINE" >>seen'
  assert_clean
  mkdir .openmpi
  echo 'mca_base_env_list = MINE=2' >.openmpi/mca-params.conf
  HOME=$PWD probe run -- "${REMOTE[@]}" "$BIN/app" 'echo "$MINE" >>seen'
  assert_clean
  assert_equal "$(paste -sd ' ' seen)" '1 1 2 2'
}

@test "an LD_PRELOAD that the command sets is kept, and so is the guard" {
  library libmine.so 'int mine;'
  for launcher in 'mpirun.openmpi -n 1 -x' 'mpirun.mpich -n 1 -genv' env; do
    read -ra words <<<"$launcher"
    rm -f seen
    probe run -- "${words[@]}" "LD_PRELOAD=$PWD/libmine.so" "$BIN/link-only" \
      'cp /proc/$PPID/maps seen'
    assert_clean
    assert_contains "$(cat seen)" libmine.so
  done
}

@test "the user's own launch agent still starts Open MPI's daemon" {
  write_agent
  OMPI_MCA_orte_launch_agent='env MINE=3 orted' probe run -- "${REMOTE[@]}" "$BIN/app" \
    'echo "$MINE" >>seen'
  assert_clean
  assert_equal "$(paste -sd ' ' seen)" '3 3'
}

@test "a kit under a path with a space delivers its guard, also when it is made of links" {
  write_agent
  cmake --install "$DFT_BUILD" --prefix "$PWD/my kit" >/dev/null
  cp -rs "$PWD/my kit" 'my links'
  for kit in 'my kit' 'my links'; do
    run "$kit/bin/dft-probe" run -- "${REMOTE[@]}" "$BIN/link-only"
    assert_clean
    assert_contains "$output" '2 processes, all whole'
  done
  XDG_CACHE_HOME="$PWD/my cache" run 'my kit/bin/dft-probe' run --out out -- mpirun.mpich -n 2 \
    "$BIN/link-only"
  assert_clean
  assert_equal "$(recorded out rank)" '0 1'
  rm 'my kit/lib/dftracer-kit/libdft-guard.so'
  run 'my kit/bin/dft-probe' run -- "$BIN/app"
  assert_reports 2 'error[kit-incomplete]' libdft-guard.so
}

@test "missing-ranks: no option of the launcher is needed to see one" {
  script rank '[ "${PMI_RANK-$OMPI_COMM_WORLD_RANK}" = 2 ] || { "$1"; "$1"; }'
  for mpi in openmpi mpich; do
    script job "mpirun.$mpi -n 3 ./rank '$BIN/link-only'"
    probe run -- ./job
    assert_reports 1 'error[missing-ranks]: 1 of 3 ranks' 'ranks not seen: 2'
  done
  probe run -- mpirun.mpich -n 1 "$BIN/app.mpich" : -n 1 env DFTRACER_ENABLE=0 "$BIN/app.mpich"
  assert_reports 1 'error[missing-ranks]: 1 of 2 ranks'
}

@test "the number of ranks is what the ranks are told, whatever the launcher and its options" {
  # As for jsrun, -n counts resource sets: one, with two ranks.
  script jsrun 'shift 4; for rank in $STARTED; do env "$RANK=$rank" "$SIZE=2" "$@"; done'
  cp jsrun site-launcher
  while read -r launcher RANK SIZE; do
    export RANK SIZE
    STARTED='0 1' probe run -- "./$launcher" -n 1 -a 2 "$BIN/link-only"
    assert_clean
    STARTED=0 probe run -- "./$launcher" -n 1 -a 2 "$BIN/link-only"
    assert_reports 1 'error[missing-ranks]'
  done <<'END'
jsrun JSM_NAMESPACE_RANK JSM_NAMESPACE_SIZE
site-launcher FLUX_TASK_RANK FLUX_JOB_SIZE
END
}

@test "a rank of one job does not stand in for another job's" {
  script job '$1 -n 2 "$2"; $1 -n 1 "$2" : -n 1 true'
  probe run -- ./job mpirun.openmpi "$BIN/app"
  assert_reports 1 'error[missing-ranks]: 1 of 4 ranks'
  probe run -- ./job mpirun.mpich "$BIN/app"
  assert_reports 0 'warning[uneven-ranks]' '2 traces from rank 0, and 1 from rank 1'
}

@test "--preload records MPI's calls with an install that has them, wherever it lies" {
  mpicc.openmpi -DPLAIN -DWITH_MPI "$FIXTURES/app.c" -o app
  for root in "$PREFIX_IN_PLACE" "$PREFIX_MOVED"; do
    probe run --preload --root "$root" --out "${root##*/}" -- mpirun.openmpi -n 2 ./app
    assert_clean
    assert_equal "$(recorded "${root##*/}" layers)" 'mpi,hdf5 mpi,hdf5'
  done
}

@test "layer-not-recorded: --preload on a program that opens MPI later, as Python does" {
  mpicc.openmpi -shared -fPIC -Dmain=run -DPLAIN -DWITH_MPI "$FIXTURES/app.c" -o plugin.so
  cc -x c - -o host -ldl <<'END'
#include <dlfcn.h>
int main(int argc, char** argv) {
  int (*run)(int, char**) = dlsym(dlopen("./plugin.so", RTLD_NOW | RTLD_GLOBAL), "run");
  return run(argc, argv);
}
END
  job=(--preload --root "$PREFIX_IN_PLACE" -- mpirun.openmpi -n 1)
  probe run --out late "${job[@]}" ./host
  assert_reports 0 'note[layer-not-recorded]'
  read -ra advice <<<"$(help_after '' | cut -d '`' -f 2)"
  probe run --out early "${job[@]}" "${advice[@]}" ./host
  assert_clean
  refute_contains "$output" layer-not-recorded
  assert_contains "$(recorded early layers)" mpi
}

@test "layer-not-recorded: both commands name a library that was loaded late, without a launcher" {
  mpicc.openmpi -shared -fPIC -x c - -o plugin.so <<'END'
#include <mpi.h>
int run(void) {
  MPI_File file;
  MPI_Init(0, 0);
  MPI_File_open(MPI_COMM_SELF, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_close(&file);
  return MPI_Finalize();
}
END
  script=("$VENV/bin/python" -c 'import ctypes as c; c.CDLL("./plugin.so", c.RTLD_GLOBAL).run()')
  job=(--preload --root "$PREFIX_IN_PLACE" --)
  probe run --out late "${job[@]}" "${script[@]}"
  assert_reports 0 'note[layer-not-recorded]'
  remedy=$(help_after '' | cut -d '`' -f 2)
  run -0 dft-report late
  assert_contains "$output" "$remedy"
  refute_contains "$output" 'dft-probe install'
  assert_equal "$(recorded late unused_core)" mpi,hdf5
  read -ra words <<<"$remedy"
  probe run --out early "${job[@]}" "${words[@]}" "${script[@]}"
  refute_contains "$output" layer-not-recorded
  run -0 dft-report early --folded
  assert_contains "$output" MPI_File_open
}

@test "--preload keeps an install's MPI out of a program that has another" {
  mpicc.mpich -DPLAIN -DWITH_MPI "$FIXTURES/app.c" -o app
  probe run --preload --root "$PREFIX_IN_PLACE" --out out -- mpirun.mpich -n 2 ./app
  assert_clean
  assert_equal "$(recorded out rank)/$(recorded out layers)" '0 1/'
}

@test "two-mpi-libraries: --no-guard preloads a DFTracer that was built with another MPI" {
  mpicc.mpich -DPLAIN -DWITH_MPI "$FIXTURES/app.c" -o app
  probe run --no-guard --preload --root "$PREFIX_IN_PLACE" -- ./app
  assert_contains "$output" 'error[two-mpi-libraries]'
}

@test "launcher-mismatch and inside-a-rank" {
  probe run -- mpirun.openmpi -n 2 "$BIN/app.mpich"
  assert_contains "$output" 'warning[launcher-mismatch]'
  run mpirun.mpich -n 2 dft-probe run -- "$BIN/app"
  assert_reports 0 'warning[inside-a-rank]'
  probe run -- mpirun.mpich -n 2 "$BIN/app.mpich"
  assert_clean
}

@test "--print-env serves each step of one script, and keeps what the user has set" {
  export LD_PRELOAD=libm.so.6
  cat >job <<END
set -e
eval "\$(dft-probe run --print-env --out one --preload --every-call --root '$CURRENT')"
'$BIN/plain'
eval "\$(dft-probe run --print-env --out two)"
'$BIN/plain'
mpirun.openmpi -n 2 -x HOME '$BIN/link-only.openmpi'
eval "\$(dft-probe run --print-env --out three --no-guard)"
'$BIN/app'
echo "\$LD_PRELOAD \${DFT_GUARD_RUN-unset}"
END
  run -0 sh job
  assert_equal "$output" 'libm.so.6 unset'
  assert_equal "$(count_traces one) $(count_traces two) $(count_traces three)" '1 2 1'
  [[ $(recorded two run) != *"$(recorded one run)"* ]]
  assert_traced three save
}

@test "--print-env gives what a batch script needs, and runs nothing" {
  write_agent
  folder="it's \$(here)"
  dft-probe run --print-env --out "$folder" >settings
  dft-probe run --print-env --out second -- "$BIN/link-only" >mpi-settings
  [[ ! -e data ]]
  sh -c ". ./settings && cd '$TMPDIR' && '$BIN/app'"
  assert_traced "$folder" save
  sh -c '. ./mpi-settings && "$@"' sh "${REMOTE[@]}" "$BIN/link-only.openmpi"
  assert_equal "$(recorded second rank)" '0 1'
}

@test "a run inside another has its own folder and id" {
  probe run --out outer -- sh -c '"$0"; dft-probe run -- "$0"' "$BIN/app"
  assert_clean
  assert_equal "$(count_traces outer) $(count_traces traces/run-1)" '1 1'
  [[ $(recorded outer run) != "$(recorded traces/run-1 run)" ]]
}
