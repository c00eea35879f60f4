#!/bin/sh
# What the guard adds to a process and to a call.
#
# The row for Darshan needs Darshan's runtime library, which neither Debian nor conda-forge has.
# pkg-config finds one that a module or `spack load darshan-runtime` has put on PKG_CONFIG_PATH, or
# DFT_DARSHAN may name its libdarshan.so. To build one, unpack a release of Darshan, and in its
# folder darshan-runtime run:
#   ./configure --prefix=DIR --without-mpi --with-log-path-by-env=DARSHAN_LOGPATH \
#     --with-jobid-env=NONE && make install
set -eu

find_darshan() {
  if [ -n "${DFT_DARSHAN-}" ]; then
    realpath -e "$DFT_DARSHAN"
  elif pkg-config --exists darshan-runtime; then
    realpath -e "$(pkg-config --variable=prefix darshan-runtime)/lib/libdarshan.so"
  fi
}

darshan=$(find_darshan)
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$work"
export DFTRACER_ROOT="$DFT_DEPS/venv"
loops=$REPO/bench/programs/loops.c
cc -O2 "$loops" -o plain
cc -O2 -pg "$loops" -o profiled
dft-cc cc -O2 -DANNOTATED "$loops" -o annotated
head -c 16M /dev/zero >data

# Each of these takes the arguments of the loops, and prints the nanoseconds that a call took.
untraced() { ./plain "$@"; }
folded() { dft-probe run -- ./annotated "$@"; }
every_call() { dft-probe run --every-call -- ./annotated "$@"; }
no_guard() { dft-probe run --no-guard -- ./annotated "$@"; }
with_uftrace() { uftrace record --no-libcall --no-event ./profiled "$@"; }
with_darshan() {
  DARSHAN_ENABLE_NONMPI=1 DARSHAN_LOGFILE=$work/log.darshan LD_PRELOAD=$darshan ./plain "$@" ||
    return
  # Its log shows that Darshan was at work.
  test -s log.darshan
}

# measure KIND COUNT WAY...: leaves each way's times in WAY.ns. The ways run in turns, so that a
# drift in the machine's speed falls on all.
measure() {
  kind=$1 count=$2
  shift 2
  rm -f ./*.ns
  for _ in $(seq 7); do
    for way in "$@"; do
      rm -rf traces uftrace.data log.darshan
      if ! "$way" "$kind" "$count" data >>"$way.ns" 2>run.log; then
        cat run.log >&2
        return 1
      fi
    done
  done
}

# added_ns WAY: prints what it adds to an untraced call.
added_ns() {
  difference "$(median <"$1.ns")" "$(median <untraced.ns)"
}

# A program that is not linked with DFTracer gets the settings of a job's processes.
settings=$(dft-probe run -- env 2>/dev/null |
  grep -E '^(LD_PRELOAD|DFT_GUARD_[A-Z_]+|DFTRACER_[A-Z_]+)=' | jq -Rr @sh | tr '\n' ' ')
echo "$settings" | grep -q libdft-guard
asleep_ms=$(time_runs 1000 "env $settings /bin/true" --warmup 50)
bare_ms=$(time_runs 1000 'env /bin/true' --warmup 50)
row_alone 'Start of a process in which the guard sleeps, time added' \
  "$(difference "$asleep_ms" "$bare_ms")" ms

measure reads 200000 untraced every_call no_guard
row_beside 'A recorded I/O call, time added' "$(added_ns every_call)" \
  --no-guard "$(added_ns no_guard)" ns
measure spans 200000 untraced every_call no_guard
row_beside 'A recorded span, time added' "$(added_ns every_call)" \
  --no-guard "$(added_ns no_guard)" ns

if [ -n "$darshan" ]; then
  measure reads 2000000 untraced folded with_darshan
  row_beside 'A folded I/O call, time added' "$(added_ns folded)" \
    Darshan "$(added_ns with_darshan)" ns
else
  echo 'Darshan was not found: see the top of bench/guard.sh' >&2
  measure reads 2000000 untraced folded
  row_alone 'A folded I/O call, time added' "$(added_ns folded)" ns
fi

measure spans 5000000 untraced folded with_uftrace
row_beside 'A folded span, time added' "$(added_ns folded)" uftrace "$(added_ns with_uftrace)" ns

measure blocks 500000 untraced folded
row_beside 'A 4 KiB write to the page cache, from an annotated function' "$(median <folded.ns)" \
  untraced "$(median <untraced.ns)" ns
