#!/bin/sh
# dft-report beside dftracer_view and zcat, and how it grows with events, ranks and files, on the
# traces of real runs.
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

# copy_as_ranks FOLDER COUNT: a job of so many ranks, each a copy of one trace, with a data file of
# its own.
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
forget_index='rm -rf small/.dftindex 2m/.dftindex 2m-unguarded/.dftindex'
view="$DFT_DEPS/venv/bin/dftracer_view --group-by cat,name,arg:comp --agg count,sum:dur -d"

# compare_with_view WHAT FOLDER
compare_with_view() {
  compare "dft-report, $1" "dft-report $2" 'dftracer_view, first run' "$view $2" \
    --prepare "$forget_index"
}

# compare_growth WHAT FOLDER SMALLER SMALLER_FOLDER: prints the time and the memory for both sizes.
compare_growth() {
  compare "dft-report, $1" "dft-report $2" "$3" "dft-report $4"
  row_beside 'the same, peak memory' "$(peak_mb dft-report "$2")" \
    "$3" "$(peak_mb dft-report "$4")" MB
}

compare_with_view '2,000 events' small
compare_with_view '2 million events made without the guard' 2m-unguarded
compare_with_view '2 million events in one file' 2m
compare 'the same' 'dft-report 2m' zcat "zcat $(echo 2m/*.gz)"
$forget_index
# shellcheck disable=SC2086 # This is a command with its arguments.
row_beside 'the same, peak memory' "$(peak_mb dft-report 2m)" \
  'dftracer_view, first run' "$(peak_mb $view 2m)" MB
compare 'the same with --chrome' 'dft-report 2m --chrome /dev/null' without 'dft-report 2m'

compare_growth '20 million events' 20m '2 million' 2m
compare_growth 'a million files' 1m-files 100,000 100k-files
compare_growth '16,000 ranks of 500 events' 16000 1,600 1600
