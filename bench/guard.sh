#!/bin/sh
# Usage: bench/guard.sh [LIBDARSHAN]
# What the guard adds to a process and to a call. The row for Darshan needs its library, here or in $DFT_DARSHAN.
set -eu
darshan=${1:-${DFT_DARSHAN:-}}
[ -z "$darshan" ] || darshan=$(realpath -e "$darshan")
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
with_darshan() { DARSHAN_ENABLE_NONMPI=1 DARSHAN_LOGFILE=$work/log.darshan LD_PRELOAD=$darshan ./plain "$@" && test -s log.darshan; }
with_uftrace() { uftrace record --no-libcall --no-event ./profiled "$@"; }

# measure KIND COUNT WAY...: runs the ways in turns, so that a drift in the machine's speed falls on all.
measure() {
  kind=$1 count=$2
  shift 2
  rm -f ./*.ns
  for _ in 1 2 3 4 5 6 7; do
    for way in "$@"; do
      rm -rf traces uftrace.data log.darshan
      "$way" "$kind" "$count" data >>"$way.ns" 2>run.log || { cat run.log >&2 && return 1; }
    done
  done
}

median_ns() { jq -s 'sort[length / 2 | floor]' "$1.ns"; }
added_ns() { jq -n "($(median_ns "$1") - $(median_ns untraced)) * 10 | round / 10"; }

# The settings that a job's processes get, applied to a program that is not linked with DFTracer.
settings=$(dft-probe run -- env 2>/dev/null | grep -E '^(LD_PRELOAD|DFT_GUARD_[A-Z_]+|DFTRACER_[A-Z_]+)=' | jq -Rr @sh | tr '\n' ' ')
echo "$settings" | grep -q libdft-guard
asleep=$(time_runs 1000 "env $settings /bin/true" --warmup 50)
bare=$(time_runs 1000 'env /bin/true' --warmup 50)
ratio_row 'Start of a process in which the guard sleeps, time added' "$(jq -n "($asleep - $bare) * 100 | round / 100")" \
  'the limit' 0.5 1

measure reads 200000 untraced every_call no_guard
ratio_row 'A recorded I/O call, time added' "$(added_ns every_call)" --no-guard "$(added_ns no_guard)" 1 ns
measure spans 200000 untraced every_call no_guard
ratio_row 'A recorded span, time added' "$(added_ns every_call)" --no-guard "$(added_ns no_guard)" 1 ns

if [ -n "$darshan" ]; then
  measure reads 2000000 untraced folded with_darshan
  ratio_row 'A folded I/O call, time added' "$(added_ns folded)" Darshan "$(added_ns with_darshan)" 1 ns
else
  measure reads 2000000 untraced folded
  row 'A folded I/O call, time added' "$(added_ns folded) ns" Darshan 'not given' - -
fi

measure spans 5000000 untraced folded with_uftrace
ratio_row 'A folded span, time added' "$(added_ns folded)" 'the limit' 20 1 ns
ratio_row 'A folded span, time added' "$(added_ns folded)" uftrace "$(added_ns with_uftrace)" 0.2 ns

measure blocks 500000 untraced folded
ratio_row 'A 4 KiB write to the page cache, from an annotated function' "$(median_ns folded)" untraced \
  "$(median_ns untraced)" 1.15 ns
