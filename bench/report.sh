#!/bin/sh
# dft-report beside dftracer_view and zcat, and how it grows with events, ranks and files, on the traces of real runs.
set -eu
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$work"
DFTRACER_ROOT=$DFT_DEPS/venv dft-cc cc -O2 -pthread "$REPO/tests/report/known/known.c" -o known

# record FOLDER ARGUMENT...: under the guard, with a record for every call.
record() {
  folder=$1
  shift
  dft-probe run --every-call --out "$folder" -- ./known "$@" >/dev/null 2>&1
}

# record_unguarded FOLDER ARGUMENT...
record_unguarded() {
  folder=$1
  shift
  dft-probe run --no-guard --out "$folder" -- ./known "$@" >/dev/null 2>&1
}

# copy_as_ranks FOLDER COUNT: a job of so many ranks, each a copy of one trace, with a data file of its own.
copy_as_ranks() {
  python3 - "$1" "$2" rank/*.pfw.gz <<'END'
import gzip, pathlib, sys
folder, count = pathlib.Path(sys.argv[1]), int(sys.argv[2])
text = gzip.open(sys.argv[3]).read().replace(b"RANKS", b"%d" % count)
folder.mkdir()
for rank in range(count):
    own = text.replace(b"RANK", b"%d" % rank).replace(b'/data"', b'/data.%d"' % rank)
    (folder / f"trace-{rank}-app.pfw.gz").write_bytes(gzip.compress(own, 1))
END
}

record small busy 2000
record 2m busy 2000000
record_unguarded 2m-unguarded busy 2000000
record 20m busy 20000000
record 100k-files files 100000
record 1m-files files 1000000
record rank busy 500 RANK RANKS
copy_as_ranks 1600 1600
copy_as_ranks 16000 16000

# dftracer_view keeps an index beside the traces; removing it makes each run a first run.
view="$DFT_DEPS/venv/bin/dftracer_view --group-by cat,name,arg:comp --agg count,sum:dur -d"
first_run="rm -rf small/.dftindex 2m/.dftindex 2m-unguarded/.dftindex"
a_sixth=0.1666
compare "dft-report, 2,000 events" "dft-report small" "dftracer_view, first run" "$view small" - --prepare "$first_run"
compare "dft-report, 2 million events made without the guard" "dft-report 2m-unguarded" "dftracer_view, first run" \
  "$view 2m-unguarded" $a_sixth --prepare "$first_run"
compare "dft-report, 2 million events in one file" "dft-report 2m" "dftracer_view, first run" "$view 2m" $a_sixth \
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
compare "dft-report, a million files" "dft-report 1m-files" "100,000" "dft-report 100k-files" 11
ratio_row "the same, peak memory" "$(peak_mb dft-report 1m-files)" "100,000" "$(peak_mb dft-report 100k-files)" 3 MB
compare "dft-report, 16,000 ranks of 500 events" "dft-report 16000" "1,600" "dft-report 1600" 11
ratio_row "the same, peak memory" "$(peak_mb dft-report 16000)" "1,600" "$(peak_mb dft-report 1600)" 10 MB
