# shellcheck shell=bash
# The programs that the tests of dft-probe run start.
load probe

build_programs() {
  export BIN=$BATS_FILE_TMPDIR
  build "$CURRENT" "$BIN/app"
  build "$CURRENT" "$BIN/link-only" -DPLAIN
  cc -DPLAIN "$FIXTURES/app.c" -o "$BIN/plain"
  COMPILER=mpicc.mpich build "$CURRENT" "$BIN/app.mpich" -DWITH_MPI
  for mpi in openmpi mpich; do
    COMPILER=mpicc.$mpi build "$CURRENT" "$BIN/link-only.$mpi" -DPLAIN -DWITH_MPI
  done
}

setup_file() { build_programs; }

count_traces() { find "$1" -maxdepth 1 \( -name '*.pfw' -o -name '*.pfw.gz' \) | wc -l; }

# recorded FOLDER NAME: the values of the traces' CM records of that name, sorted, on one line.
recorded() {
  zcat -f "$1"/*.pfw* |
    jq -r --arg name "$2" 'select(.name == "CM" and .args.name == $name).args.value' |
    sort | paste -sd ' '
}
