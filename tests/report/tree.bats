# The numbers, from real traces of a program whose calls are known.
load ../helpers
load report

setup() { cd "$BATS_TEST_TMPDIR" || return; }

known_tree='main 1 800 49152
main;load 1 800 0
main;load;fclose 1 0 0
main;load;fopen 1 0 0
main;load;fread 1 800 0
main;save 3 0 49152
main;save;close 3 0 0
main;save;compute 3 0 0
main;save;open 3 0 0
main;save;write 12 0 49152
unlink 1 0 0
worker 2 0 0
worker;compute 10 0 0'

@test "every reference wheel gives the known tree, plain and gzipped" {
  for version in $(wheel_versions); do
    for compression in 0 1; do
      rm -rf t
      play "$version" DFTRACER_TRACE_COMPRESSION=$compression tree
      [[ $compression == 0 ]] || gzip -q t/*.pfw 2>/dev/null || true
      assert_equal "$version $(call_paths)" "$version $known_tree"
      assert_equal "$version $(query '[.complete, .diagnostics, .processes[0].threads]')" \
        "$version [true,[],3]"
    done
  done
}

@test "counts and summed durations equal dftracer_view's" {
  for version in 1.0.8 1.0.15.dev0 2.0.2 2.1.0 2.2.0; do
    rm -rf t
    play "$version" DFTRACER_TRACE_COMPRESSION=0 tree
    play "$version" DFTRACER_TRACE_COMPRESSION=0 busy 3000
    gzip t/*.pfw
    ours=$(query '.functions[] | [(.category |
      ascii_downcase), .name, .comp, .calls, .summed_ns / 1000]' --run all | sort)
    theirs=$("$VENV/bin/dftracer_view" -d t --group-by cat,name,arg:comp --agg count,sum:dur \
      --log-level off |
      jq -c 'select(.cat != "dftracer") | [.cat, .name, .comp // "", .count, .sum_dur]' | sort)
    assert_contains "$ours" '["posix","pwrite","",1000,'
    assert_equal "$version $ours" "$version $theirs"
  done
}

@test "exclusive times and folded stacks add up to the top-level time, and comps to the wall time" {
  play 2.2.0 tree
  total=$(query '.tree[0].inclusive_ns')
  assert_equal "$(query '[.tree[].exclusive_ns] | add')" "$total"
  assert_equal "$(query '[.by_comp[].time_ns] | add')" "$(query .run.duration_ns)"
  assert_equal \
    "$(dft-report t | grep -A 1 '^Time by comp' | grep -o '[0-9]*%' | tr -d % | jq -s add)" 100
  assert_equal "$(dft-report t --folded | awk '{ sum += $2 } END { print sum * 1000 }' OFMT=%.0f)" \
    "$total"
  assert_contains "$(dft-report t --folded)" $'\nmain;save;write '
  assert_equal "$(query '.by_comp[] | select(.comp == "cpu") | [.calls, .time_ns >= 3e6]')" \
    '[13,true]'
}

@test "a trace in nanoseconds gives the same times" {
  play 2.2.0 DFTRACER_TIME_METRIC=NS tree
  assert_contains "$(zcat t/*.gz)" '"value":"NS"'
  assert_equal "$(call_paths)" "$known_tree"
  assert_equal "$(query \
    '.functions[] | select(.name == "compute") | .inclusive_ns | . >= 13e6 and . < 13e9')" true
}

@test "OpenMP threads nest each by itself" {
  play 2.2.0 team
  assert_equal "$(call_paths | grep worker)" 'main;team;worker 1 0 0
main;team;worker;compute 5 0 0
worker 2 0 0
worker;compute 10 0 0'
}

@test "aggregated records count as all their calls" {
  for version in 2.0.3 2.2.0 2.2.0.post8.dev0; do
    rm -rf t
    play "$version" DFTRACER_ENABLE_AGGREGATION=1 busy 3000
    assert_verdict 0 aggregated-events
    assert_equal "$(query '[.functions[] | select(.name == "pwrite")] |
      map([.calls, .bytes_written])')" '[[1000,64000]]'
    assert_contains "$(call_paths)" '(aggregated);fill '
  done
}

# shellcheck disable=SC2016 # jq's variables
@test "recursion 100,000 deep is right in every output" {
  ulimit -s 65536
  play 2.2.0 deep 100000
  assert_equal "$(query '.tree | max_by(.depth) | [.name, .depth]')" '["compute",100002]'
  run dft-report t --all --html page.html --chrome chrome.json
  assert_status 0
  assert_contains "${output: -2000}" '[100002] compute'
  assert_contains "$(dft-report t 2>/dev/null | grep descend)" '100,000 '
  assert_equal \
    "$(query '.run.duration_ns as $run | [.functions[] | select(.inclusive_ns > $run)]')" '[]'
  assert_equal \
    "$(dft-report t --folded | awk -F ';' 'NF > most { most = NF } END { print most }')" 256
}

@test "ranks are compared" {
  play 2.2.0 tree 1 0 2
  play 2.2.0 tree 3 1 2
  assert_verdict 0 ''
  assert_equal "$(query '[.processes[] | [.label, .bytes_written]]')" \
    '[["rank 0",16384],["rank 1",49152]]'
  assert_equal "$(query '.imbalance[] | select(.of == "bytes written") | [.ratio, .most_in]')" \
    '[1.5,"rank 1"]'
  assert_contains "$output" '1.00x     1.50x'
}

@test "an MPI build's ranks are found, and MPI-IO is under the function that called it" {
  touch config.h
  DFTRACER_ROOT=$PREFIX_IN_PLACE dft-cc mpicc.openmpi -I. "$REPO"/examples/ior/src/*.c -o ior
  dft-probe run --out t -- mpirun.openmpi -n 2 ./ior -a MPIIO -b 1m -t 256k
  # Without the program's own records, only DFTracer's say which rank is which.
  gunzip t/*.gz
  sed -i '/"name":"CM".*"rank/d' t/*.pfw
  assert_verdict 0 ''
  assert_equal "$(query '[.processes[].rank]')" '[0,1]'
  assert_contains "$(call_paths)" ';mpiio_transfer;MPI_File_write_at 8 0 2097152'
}

@test "the Chrome trace has every event, a track for each rank and thread, and file names" {
  play 1.0.8 tree 3 0 2
  play 1.0.8 tree 3 1 2
  dft-report t --chrome chrome.json
  events() { jq -c "[.traceEvents[] | $1] | $2" chrome.json; }
  assert_equal "$(events 'select(.ph == "X")' length)" "$(query '[.processes[].events] | add')"
  assert_equal "$(events 'select(.ph == "X") | .dur' add)" \
    "$(query '[.functions[].inclusive_ns] | add / 1000')"
  assert_equal "$(events 'select(.name == "process_name") | .args.name[:6]' .)" \
    '["rank 0","rank 1"]'
  assert_equal "$(events 'select(.name == "thread_name") | [.pid, .tid]' unique)" \
    "$(events 'select(.ph == "X") | [.pid, .tid]' unique)"
  assert_equal "$(events 'select(.name == "thread_name")' length)" 6
  assert_equal "$(events 'select(.name == "write") | .args.file' unique)" '["data"]'
}
