#!/bin/sh
# dft-probe beside the bare commands that answer part of the same question.
set -eu
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$work"
app=$REPO/tests/probe/app.c
tracing='env DFTRACER_ENABLE=1 DFTRACER_DATA_DIR=all DFTRACER_INC_METADATA=1 DFTRACER_ENABLE_AGGREGATION=0'
tracing="$tracing DFTRACER_LOG_FILE=$work/bare"

# added WHAT OUR_COMMAND BARE_COMMAND: the difference, over the 20 ms that it may be.
added() {
  ours=$(median_ms "$2" --prepare 'rm -rf traces')
  bare=$(median_ms "$3")
  ratio_row "$1" "$(jq -n "($ours - $bare) * 100 | round / 100")" 'the limit' 20 1
}

for install in venv prefix; do
  export DFTRACER_ROOT="$DFT_DEPS/$install"
  compare "dft-probe --lang c, $install" 'dft-probe --lang c' 'one compile, link and run' \
    "sh -c 'cc $app -o app $(dft-config --cflags --libs) && exec $tracing ./app'" 1.5
  dft-cc mpicc -DWITH_MPI "$app" -o mpi-app
  compare "dft-probe binary, MPI program, $install" 'dft-probe binary mpi-app' 'ldd -r' 'ldd -r mpi-app' 1
  added "dft-probe run, time added, $install" 'dft-probe run -- ./app' "$tracing ./app"
  dft-cc cc -DPLAIN "$app" -o link-only
  added "dft-probe run, time added to a link-only program, $install" 'dft-probe run -- ./link-only' \
    "$tracing DFTRACER_INIT=PRELOAD LD_PRELOAD=$(dft-config --preload) ./link-only"
done

# The command only links finished traces into the run's folder, so that the check alone is timed.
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
dft-probe run --every-call --out several -- sh -c 'seq 64 | while read -r _; do ./many 31250; done' 2>/dev/null
for case in 'one 1 file' 'several 64 files'; do
  folder=${case%% *}
  compare "dft-probe run, checking 2 million events in ${case#* }" "dft-probe run --out out -- sh -c 'ln $folder/* out'" \
    zcat "sh -c 'zcat $folder/*'" 1 --prepare 'rm -rf out'
done
