# Files, findings and comparisons, from guarded runs of programs whose patterns are known.
load ../helpers
load report

# Not in setup_file, because the helpers unset it again for each test.
export DFTRACER_ROOT=$WHEELS/2.2.0

setup_file() {
  # A copy, so that the repository's other programs are not taken for parts of this one.
  export SOURCE=$BATS_FILE_TMPDIR/src
  mkdir "$SOURCE"
  cp "$REPO/tests/report/patterns/patterns.c" "$SOURCE"
  dft-cc --annotate mpicc.openmpi "$SOURCE/patterns.c" -o "$BATS_FILE_TMPDIR/patterns"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  patterns=$BATS_FILE_TMPDIR/patterns
}

# record [OPTION]... -- COMMAND...: leaves one run in the folder t.
record() {
  rm -rf t
  dft-probe run --out t "$@"
}

# assert_finding NAME FUNCTION: the run in t has that finding and no other, at the function's line.
assert_finding() {
  local line
  line=$(grep -n "^static void $2(" "$SOURCE/patterns.c" | cut -d: -f1)
  assert_equal "$(query '[.findings[] | [.name, .function, .file, .line]]' --source "$SOURCE")" \
    "[[\"$1\",\"$2\",\"$SOURCE/patterns.c\",$line]]"
  assert_contains "$(dft-report t --source "$SOURCE")" "$1 in $2 ($SOURCE/patterns.c:$line)"
}

@test "a run that is fine has no finding, and its report fits a screen" {
  record -- mpirun.openmpi -n 3 "$patterns" fine
  assert_equal "$(query '[.verdict, .findings, .diagnostics]')" '["Complete",[],[]]'
  assert_equal "$(query '.file_groups[0] |
    [.path, .count, .sharing, .bytes_written, .writes.sizes, .functions[0].function]')" \
    "[\"$(pwd -P)/part.*\",3,\"per-process\",6291456,{\"100K-1M\":6},\"write_large\"]"
  assert_equal \
    "$(query '[.files[] | select(.kind == "data" and .bytes_written > 0) | .bytes_written]')" \
    "$(stat -c %s part.* | jq -sc .)"
  (($(dft-report t --source "$SOURCE" | wc -l) <= 48))
}

@test "small writes are found, and folding changes no count" {
  record -- "$patterns" small-writes
  assert_finding small-requests write_small
  counts='.files[] | select(.kind == "data") |
    [.bytes_written, .writes.sizes, .writes.sequential, .metadata.calls]'
  assert_equal "$(query "$counts")" '[8497152,{"0-100":100000,"100K-1M":2},100002,4]'
  assert_equal "$(query '.functions[] | select(.name == "write") | .folded_calls > 90000')" true
  folded=$(query "$counts" && call_paths)
  record --every-call -- "$patterns" small-writes
  assert_equal "$(query "$counts" && call_paths)" "$folded"
}

@test "small reads are found, and backwards they are not sequential" {
  record -- "$patterns" small-reads
  assert_finding small-requests read_backwards
  assert_equal "$(query '.request_sizes.reads | [.sizes, .sequential]')" '[{"100-1K":100000},1]'
}

@test "a sync after each write is found" {
  record -- "$patterns" sync
  assert_finding sync-after-write write_and_sync
}

@test "repeated opens are found" {
  record -- "$patterns" opens
  assert_finding repeated-opens reopen
}

@test "repeated stats are found" {
  record -- "$patterns" stats
  assert_finding repeated-stats poll_size
}

@test "a straggler is found, and not the ranks that wait for it" {
  record -- mpirun.openmpi -n 3 "$patterns" straggler
  assert_finding straggler prepare
  assert_contains "$(query '.findings[0].message')" 'rank 2 took 1.5'
}

@test "one rank that does all the I/O is found" {
  record -- mpirun.openmpi -n 3 "$patterns" one-rank
  assert_finding one-rank-io write_large
  assert_equal "$(query '[.timeline.rows[] | .bytes_written | add / 1e6 | round]')" '[3146,0,0]'
}

@test "the time adds up to the wall time, and tracing is in no function's" {
  record --every-call -- "$patterns" stats
  assert_equal "$(query '[.by_comp[].time_ns] | add')" "$(query .run.duration_ns)"
  assert_equal "$(query \
    '.overhead_ns > 1e6 and .tree[0].inclusive_ns + .overhead_ns < 1.02 * .run.duration_ns')" true
  assert_equal \
    "$(query '.functions[] | select(.name == "poll_size") | .summed_ns - .inclusive_ns > 1e6')" true
}

@test "a workflow's programs are one run, which a baseline is compared with" {
  record -- "$patterns" fine
  mv t before
  record -- sh -c "'$patterns' fine && sleep 0.1 && '$patterns' stats"
  assert_equal "$(query '[(.runs | length), (.processes | length)]')" '[1,2]'
  assert_equal "$(query '.comparison.functions[0] | [.name, .baseline.calls, .run.calls]' \
    --baseline before)" '["stat",0,50000]'
  assert_equal \
    "$(query '.comparison.files[0] | [.name, .baseline.bytes, .run.bytes]' --baseline before)" \
    "[\"$(pwd -P)/part.0\",2097152,4194304]"
  assert_contains \
    "$(dft-report t --baseline before | grep -A 2 'Changes by function' | tail -n 1)" '0 -> 50,000'
  mkdir nothing
  assert_verdict 2 usage --baseline nothing
  truncate -s -20 before/*.gz
  run dft-report t --baseline before
  assert_status 1
  assert_contains "$output" '  Incomplete: '
}

@test "OpenMP workers stand under the function that opened the region, and their imbalance shows" {
  cp "$REPO/tests/report/patterns/team.c" .
  dft-cc --annotate cc -fopenmp team.c -o team
  record -- ./team
  assert_contains "$(call_paths)" 'main;solve;omp parallel;omp thread;write 1 0 4'
  assert_equal "$(query '[.openmp[] | [.function, .threads, .ratio > 2.5]]')" '[["solve",3,true]]'
  assert_equal "$(query '.summary | [scan("([0-9]+) [aIo]")[] | tonumber] | add')" \
    "$(query '.processes[0].events')"
}

@test "MPI-IO that a wheel cannot record is named, with the command that mends it" {
  touch config.h
  dft-cc mpicc.openmpi -I. "$REPO"/examples/ior/src/*.c -o ior
  record -- mpirun.openmpi -n 2 ./ior -a MPIIO -b 1m -t 256k
  assert_verdict 0 layer-not-recorded
  assert_contains "$output" 'dft-probe install'
}

@test "the manual's dftracer_view queries work on a folded trace" {
  record -- "$patterns" small-writes
  mv t traces
  mapfile -t queries < <(grep '^dftracer_view ' "$REPO/docs/report.md")
  assert_equal "${#queries[@]}" 2
  assert_equal "$(PATH=$VENV/bin:$PATH bash -c "${queries[0]}" |
    jq -c 'select(.file_name == "part.0") | .sum_ret')" 8497152
  assert_equal "$(PATH=$VENV/bin:$PATH bash -c "${queries[1]}" |
    jq -rs 'map(.name) | unique | join(" ")')" 'open'
}

@test "the next step after a run with Python's spans leads to a report" {
  cat >app.py <<'END'
from dftracer.python import dft_fn, dftracer
log = dftracer.initialize_log(None, None, -1)
@dft_fn("app").log
def store():
    open("data", "w").write("x")
store()
log.finalize()
END
  run -0 record --preload -- "$VENV/bin/python" app.py
  assert_equal "${lines[-1]}" 'next: dft-report t'
  assert_contains "$(query '[.functions[].name]')" store
}

@test "the workers that a Python pool stops do not end the run early, but a time limit does" {
  cat >pool.py <<'END'
import multiprocessing, os, signal, sys, time
def work(number):
    with open(f"part.{number}", "w") as file:
        file.write("x")
    time.sleep(60)
if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
        pool.apply_async(work, [os.getpid()])
        while not os.path.exists(f"part.{os.getpid()}"):
            time.sleep(0.01)
        if sys.argv[2:]:
            os.killpg(0, signal.SIGTERM)
END
  for method in fork spawn forkserver; do
    run record --preload -- "$VENV/bin/python" pool.py "$method"
    refute_contains "$output" killed
    assert_equal "$method $(query '[.verdict, [.processes[].signal | values]]')" \
      "$method [\"Complete\",[15]]"
  done
  run record --preload -- setsid --wait "$VENV/bin/python" pool.py fork with-time-limit
  assert_equal "$(query .verdict)" 'Complete, but a signal ended it early'
}

@test "folders, and paths that do not exist, are not counted as files" {
  cat >paths.c <<'END'
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
int main(void) {
  struct stat status;
  mkdir("made", 0777);
  closedir(opendir("listed"));
  close(open("opened", O_RDONLY | O_DIRECTORY));
  stat("parent", &status);
  stat("parent/empty", &status);
  stat("part.1", &status);
  return write(open("part.0", O_WRONLY | O_CREAT, 0666), "x", 1) != 1;
}
END
  cc paths.c -o paths
  mkdir listed opened parent
  touch parent/empty
  record --preload -- ./paths
  assert_equal "$(query '[.file_groups[] | "\(.type) \(.path | sub(".*/"; ""))"] | sort[]')" \
    'file empty
file part.0
folder listed
folder made
folder opened
folder parent
missing part.1'
  assert_equal "$(dft-report t --all | grep -c ' 1 folder$')" 4
}

@test "a baseline's one data file is paired with this run's, whatever their paths" {
  mkdir old new
  record --preload -- dd if=/dev/zero of=old/small.dat bs=1k count=64
  mv t before
  record --preload -- dd if=/dev/zero of=new/large.bin bs=64k count=1
  moved='.comparison.files[] | select(.run.bytes == 65536) | [.baseline_name, .baseline.bytes]'
  assert_equal "$(query "$moved" --baseline before)" "[\"$(pwd -P)/old/small.dat\",65536]"
  assert_contains "$(dft-report t --baseline before)" 'new/large.bin (was small.dat)'
}
