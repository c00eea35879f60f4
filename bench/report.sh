#!/bin/sh
# dft-report beside dftracer_view and zcat, and how it grows, on traces written by real DFTracer.
set -eu
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$work"
DFTRACER_ROOT=$DFT_DEPS/venv dft-cc cc -O2 -pthread "$REPO/tests/report/known/known.c" -o known

# record FOLDER ARGUMENT...
record() {
  mkdir -p "$1"
  folder=$1
  shift
  DFTRACER_ENABLE=1 DFTRACER_INIT=FUNCTION DFTRACER_DATA_DIR=all DFTRACER_INC_METADATA=1 DFTRACER_ENABLE_AGGREGATION=0 \
    DFTRACER_LOG_FILE=$work/$folder/trace ./known "$@"
}

# record_ranks FOLDER COUNT
record_ranks() {
  for rank in $(seq 0 $(($2 - 1))); do record "$1" busy 500 "$rank" "$2"; done
}

record small busy 2000
record 2m busy 2000000
record 20m busy 20000000
record_ranks 512 512
record_ranks 4096 4096

# dftracer_view keeps an index beside the traces; removing it makes each run a first run.
view="$DFT_DEPS/venv/bin/dftracer_view --group-by cat,name,arg:comp --agg count,sum:dur -d"
first_run="rm -rf small/.dftindex 2m/.dftindex"
compare "dft-report, 2,000 events" "dft-report small" "dftracer_view, first run" "$view small" - --prepare "$first_run"
compare "dft-report, 2 million events in one file" "dft-report 2m" "dftracer_view, first run" "$view 2m" 0.25 \
  --prepare "$first_run"
compare "the same" "dft-report 2m" zcat "zcat $(echo 2m/*.gz)" -
$first_run
our_peak=$(peak_mb dft-report 2m)
# shellcheck disable=SC2086 # a command and its arguments
ratio_row "the same, peak memory" "$our_peak" "dftracer_view, first run" "$(peak_mb $view 2m)" - MB
ratio_row "the same, peak memory" "$our_peak" "the limit" 100 1 MB
compare "the same with --chrome" "dft-report 2m --chrome /dev/null" "without" "dft-report 2m" -
compare "dft-report, 20 million events" "dft-report 20m" "2 million" "dft-report 2m" 11
ratio_row "the same, peak memory" "$(peak_mb dft-report 20m)" "2 million" "$our_peak" 11 MB
compare "dft-report, 4,096 rank files of 500 events" "dft-report 4096" "512 files" "dft-report 512" 9
