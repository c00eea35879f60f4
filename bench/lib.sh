# shellcheck shell=sh
# Shared by the benchmarks. Each prints rows of one Markdown table; $work is a scratch folder, removed at the end.
REPO=$(cd "$(dirname "$0")/.." && pwd)
. "$REPO/scripts/lib/places.sh"
PATH=$DFT_BUILD/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# row WHAT OURS PEER_NAME PEER RESULT TARGET
row() { printf '| %s | %s | %s | %s | %s | %s |\n' "$@"; }

# time_runs RUNS COMMAND [HYPERFINE_OPTION]...: the median in ms. COMMAND is split as a shell would, but no shell runs it.
time_runs() {
  hyperfine -N --style none --export-json "$work/time.json" --runs "$@" >/dev/null 2>"$work/time.log" ||
    { cat "$work/time.log" >&2 && return 1; }
  jq '.results[0].median * 100000 | round / 100' "$work/time.json"
}

# runs_for COMMAND [HYPERFINE_OPTION]...: warms it up, and prints how many runs fill about a second.
runs_for() { time_runs 1 "$@" | jq '[100, (1000 / . | ceil)] | min'; }

# median_ms COMMAND [HYPERFINE_OPTION]...
median_ms() { time_runs "$(($(runs_for "$@") + 2))" "$@"; }

# peak_mb COMMAND...
peak_mb() {
  python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(round(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6))' "$@"
}

# compare WHAT OUR_COMMAND PEER_NAME PEER_COMMAND TARGET [HYPERFINE_OPTION]...
# The result is our time over the peer's, so lower is better; TARGET is the most that it may be, or "-".
compare() {
  what=$1 our_command=$2 peer_name=$3 peer_command=$4 target=$5
  shift 5
  ours='' peer='' our_runs=$(runs_for "$our_command" "$@") peer_runs=$(runs_for "$peer_command" "$@")
  # In turns, so that a drift in the machine's speed falls on both.
  for _ in 1 2 3; do
    ours="$ours $(time_runs "$our_runs" "$our_command" "$@")"
    peer="$peer $(time_runs "$peer_runs" "$peer_command" "$@")"
  done
  ours=$(echo "$ours" | jq -s 'sort[1]') peer=$(echo "$peer" | jq -s 'sort[1]')
  ratio_row "$what" "$ours" "$peer_name" "$peer" "$target"
}

# ratio_row WHAT OURS PEER_NAME PEER TARGET [UNIT]
ratio_row() {
  ratio=$(jq -n "$2 / $4 * 10000 | round / 10000")
  verdict=-
  [ "$5" = - ] || verdict=$(jq -nr "\"$5: \" + if $2 / $4 <= $5 then \"met\" else \"**missed**\" end")
  row "$1" "$2 ${6:-ms}" "$3" "$4 ${6:-ms}" "$ratio" "$verdict"
}
