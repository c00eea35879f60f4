#!/bin/sh
# dft-probe beside the bare commands that answer part of the same question.
set -eu
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$work"
app=$REPO/tests/probe/app.c
tracing='env DFTRACER_ENABLE=1 DFTRACER_DATA_DIR=all DFTRACER_INC_METADATA=1'
tracing="$tracing DFTRACER_ENABLE_AGGREGATION=0 DFTRACER_LOG_FILE=$work/bare"

# compare_run WHAT PROGRAM [SETTINGS]: times dft-probe run beside the same run with settings by
# hand.
compare_run() {
  compare "$1" "dft-probe run -- $2" 'tracing it by hand' "$tracing ${3-} $2" \
    --prepare 'rm -rf traces'
}

for install in venv prefix; do
  export DFTRACER_ROOT="$DFT_DEPS/$install"
  compare "dft-probe --lang c, $install" 'dft-probe --lang c' 'one compile, link and run' \
    "sh -c 'cc $app -o app $(dft-config --cflags --libs) && exec $tracing ./app'"
  dft-cc mpicc -DWITH_MPI "$app" -o mpi-app
  compare "dft-probe binary, MPI program, $install" 'dft-probe binary mpi-app' \
    'ldd -r' 'ldd -r mpi-app'
  compare_run "dft-probe run, a short program, $install" ./app
  dft-cc cc -DPLAIN "$app" -o link-only
  compare_run "dft-probe run, a link-only program, $install" ./link-only \
    "DFTRACER_INIT=PRELOAD LD_PRELOAD=$(dft-config --preload)"
done

cat >many.c <<'END'
#include <dftracer/dftracer.h>
#include <stdlib.h>
static void step(int number) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_INT("step", number);
  DFTRACER_C_FUNCTION_END();
}
int main(int argc, char **argv) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  for (int left = atoi(argv[argc - 1]); left > 0; --left) step(left);
  DFTRACER_C_FINI();
}
END
DFTRACER_ROOT=$DFT_DEPS/venv dft-cc cc -O2 many.c -o many
dft-probe run --every-call --out one -- ./many 2000000 2>/dev/null
dft-probe run --every-call --out several -- \
  sh -c 'seq 64 | while read -r _; do ./many 31250; done' 2>/dev/null

# compare_check FOLDER FILES: the command only links finished traces into the run's folder, so that
# the check alone is timed.
compare_check() {
  compare "dft-probe run, checking 2 million events in $2" \
    "dft-probe run --out out -- sh -c 'ln $1/* out'" \
    zcat "sh -c 'zcat $1/*'" --prepare 'rm -rf out'
}
compare_check one '1 file'
compare_check several '64 files'
