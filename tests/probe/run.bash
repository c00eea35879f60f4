# shellcheck shell=bash
# The programs that the tests of dft-probe run start.
load probe

setup_file() {
  export BIN=$BATS_FILE_TMPDIR
  build "$CURRENT" "$BIN/app"
  build "$CURRENT" "$BIN/link-only" -DPLAIN
  cc -DPLAIN "$FIXTURES/app.c" -o "$BIN/plain"
  COMPILER=mpicc.mpich build "$CURRENT" "$BIN/app.mpich" -DWITH_MPI
  for mpi in openmpi mpich; do COMPILER=mpicc.$mpi build "$CURRENT" "$BIN/link-only.$mpi" -DPLAIN -DWITH_MPI; done
}

count_traces() { find "$1" -maxdepth 1 -name '*.pfw*' | wc -l; }
