# shellcheck shell=sh
# Shared by the benchmarks. Each prints rows of one Markdown table, and has the scratch folder
# $work, which is removed at the end.
REPO=$(cd "$(dirname "$0")/.." && pwd)
. "$REPO/scripts/lib/places.sh"
PATH=$DFT_BUILD/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# ---- Printing

# figure NUMBER UNIT: prints the number to two significant digits, since timings move by about a
# tenth from run to run.
figure() {
  python3 -c '
import decimal, sys
rounded = decimal.Decimal(f"{float(sys.argv[1]):.1e}")
print(f"{rounded:,f} {sys.argv[2]}")' "$1" "$2"
}

# row WHAT TEXT PEER_NAME PEER_TEXT
row() {
  printf '| %s | %s | %s | %s |\n' "$@"
}

# row_alone WHAT NUMBER UNIT
row_alone() {
  text=$(figure "$2" "$3")
  row "$1" "$text" '' ''
}

# row_beside WHAT NUMBER PEER_NAME PEER_NUMBER UNIT
row_beside() {
  text=$(figure "$2" "$5")
  peer_text=$(figure "$4" "$5")
  row "$1" "$text" "$3" "$peer_text"
}

# ---- Measuring

# Prints the median of the numbers on standard input.
median() {
  jq -s 'sort[length / 2 | floor]'
}

# difference A B
difference() {
  jq -n "($1) - ($2)"
}

# time_runs RUNS COMMAND [HYPERFINE_OPTION]...: prints the median in ms. COMMAND is split as a shell
# would split it, but no shell runs it.
time_runs() {
  if ! hyperfine -N --style none --export-json "$work/time.json" --runs "$@" \
    >/dev/null 2>"$work/time.log"; then
    cat "$work/time.log" >&2
    return 1
  fi
  jq '.results[0].median * 1000' "$work/time.json"
}

# runs_for COMMAND [HYPERFINE_OPTION]...: warms it up, and prints how many runs fill about a second.
runs_for() {
  time_runs 1 "$@" | jq '[100, (1000 / . | ceil)] | min'
}

# median_ms COMMAND [HYPERFINE_OPTION]...
median_ms() {
  runs=$(runs_for "$@")
  time_runs "$((runs + 2))" "$@"
}

# peak_mb COMMAND...: prints its peak memory.
peak_mb() {
  python3 -c '
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)' "$@"
}

# compare WHAT COMMAND PEER_NAME PEER_COMMAND [HYPERFINE_OPTION]...: prints a row with both times.
compare() {
  what=$1 our_command=$2 peer_name=$3 peer_command=$4
  shift 4
  our_runs=$(runs_for "$our_command" "$@")
  peer_runs=$(runs_for "$peer_command" "$@")
  our_times='' peer_times=''
  # They run in turns, so that a drift in the machine's speed falls on both.
  for _ in 1 2 3; do
    our_times="$our_times $(time_runs "$our_runs" "$our_command" "$@")"
    peer_times="$peer_times $(time_runs "$peer_runs" "$peer_command" "$@")"
  done
  row_beside "$what" "$(echo "$our_times" | median)" \
    "$peer_name" "$(echo "$peer_times" | median)" ms
}
