#!/usr/bin/env bats
# Folded records keep counts, bytes, callers and times, and OpenMP regions join the call tree.
load guard

hot() { program cc hot.c -O1; }

@test "a known call tree has the same counts and bytes at every node, folded and with every call" {
  traced --every-call "$(hot)" tree
  assert_query 'any(.args.dft_cnt)' false
  traces tree >every-call.tree
  traced "$(hot)" tree
  traces tree >folded.tree
  diff every-call.tree folded.tree
  assert_equal "$(grep -E 'step|save|^worker ' folded.tree)" 'main/save 6000 0
main/save/pwrite:odd 3000 3000
main/save/pwrite:reused 3000 3000
main/step 8000 0
main/step/descend 800 0
main/step/descend/descend 800 0
main/step/descend/descend/descend 800 0
main/step/leaf 16000 0
main/step/pread:even 8 8
main/step/pread:even:failed 1600 0
main/step/save 8000 0
main/step/save/pwrite:even 4000 10200000
main/step/save/pwrite:odd 4000 10200000
worker 4 0
worker/save 10000 0
worker/save/pwrite:shared 10000 100000'
}

@test "folding shortens the trace, and keeps threads, request sizes and comp" {
  traced "$(hot)" tree
  # The program makes some 75,000 calls.
  assert_query 'length < 15000' true
  # The number of calls on each thread.
  assert_query 'map(select(.file == "shared" and .name == "pwrite"))
    | group_by(.tid) | map(map(.args.dft_cnt // 1) | add) | sort' '[1000,2000,3000,4000]'
  # The smallest request, the largest, and the number of calls: no record mixes the two sizes.
  assert_query 'map(select(.file == "even" and .name == "pwrite").args
    | [.ret_min // .ret, .ret_max // .ret, .dft_cnt // 1])
    | group_by(.[:2]) | map(.[0][:2] + [map(.[2]) | add])' '[[100,100,2000],[5000,5000,2000]]'
  assert_query 'map(select(.name == "save").args.comp) | unique' '["io"]'
}

@test "folded time agrees with the program's own clock, and keeps a timeline" {
  traced "$(hot)" times
  clock=$(<traced/stdout)
  spins='map(select(.name == "spin"))'
  query "$spins | map(.args.dft_ns) | add | {traced: .} + $clock"
  assert_query "$spins | map(.args.dft_ns) | add
    | . >= 0.9 * $clock.inside and . <= 1.1 * $clock.around" true
  assert_query "$spins | (map(.dur) | add) * 1000 / (map(.args.dft_ns) | add)
    | . > 0.99 and . < 1.01" true
  assert_query "$spins | length < 50000 and (map(.args.dft_cnt // 1) | add) == 500000" true
  assert_query 'all(.args | (.dft_max_ns // 0) <= (.dft_ns // 0))' true
  # No record stands for most of the run, and each lies within its caller.
  assert_query "$spins | map((.args.dft_until // .ts) - .ts)
    | max * 1000 < $clock.around / 2" true
  assert_query "(.[] | select(.name == \"main\")) as \$main | $spins
    | all(.ts >= \$main.ts and (.args.dft_until // .ts) <= \$main.ts + \$main.dur + 1)" true
  assert_query ".[-1].args.dft_overhead_ns | . > 0 and . < $clock.around" true
}

@test "a rare slow call among folded ones has its own record" {
  traced "$(hot)" rare_slow_calls
  # Each is a name and its number of slow calls.
  for expected in 'sometimes_slow 2' 'flock 1'; do
    calls="map(select(.name == \"${expected% *}\" and .args.ret != -1))"
    assert_query "$calls | any(.args.dft_cnt > 100)" true
    # The slow calls take 100 ms, but may be measured with the coarse clock, which lags by 10 ms or
    # more on a busy machine. Such a machine may make other calls slow too.
    assert_query "$calls | map(select(.args.dft_cnt == null and .dur >= 50000))
      | length >= ${expected#* }" true
  done
}

# The last nine tenths of the work add under 4 MiB, and the whole process stays under 64 MiB.
assert_bounded_memory() {
  local early late
  read -r early late <<<"$(<traced/stdout)"
  ((early > 0 && late - early < 4096 && late < 65536)) ||
    fail "the peak went from $early to $late KiB"
}

@test "memory stays bounded over 100 million calls" {
  traced "$(hot)" many_calls
  assert_bounded_memory
  assert_contains "$(traces tree)" 'main/leaf 100000000 0'
}

@test "memory stays bounded over 100,000 files" {
  traced "$(hot)" many_files "/dev/shm/dft-guard-test-$$"
  assert_bounded_memory
  assert_equal "$(traces bytes | grep -c '^/dev/shm/.* 0 1$')" 100000
}

# openmp COMPILER [FLAG]...
openmp() {
  local app region='omp parallel/omp thread' mode found
  app=$(program "$1" openmp.c -fopenmp "${@:2}")
  export OMP_WAIT_POLICY=passive
  plain "$app"
  for mode in --every-call ''; do
    traced ${mode:+"$mode"} "$app"
    assert_same_behaviour
    assert_same_bytes "$OWN_FILES"
    traces tree >nodes
    found=$(grep -E '(parallel|thread|write:out) [0-9]' nodes)
    assert_equal "$found" "dynamic_loop/omp parallel 1 0
dynamic_loop/$region 3 0
dynamic_loop/$region/work/write:out 30 300
frequent_regions/omp parallel 1000 0
frequent_regions/$region 3000 0
frequent_regions/$region/work/write:out 3000 30000
plain_region/omp parallel 1 0
plain_region/$region 3 0
plain_region/$region/work/write:out 6 60
sections/omp parallel 1 0
sections/$region 3 0
sections/$region/work/write:out 2 20"
    grep "^plain_region/$region/omp barrier " nodes
    assert_query 'map(select(.chain == "plain_region/omp parallel/omp thread"))
      | [(map(.args.dft_thread) | sort), (map(.tid) | unique | length)]' '[[0,1,2],3]'
  done
}

@test "with libgomp, each worker's calls stand under the function that opened the region" {
  openmp gcc
}

@test "with LLVM's libomp, each worker's calls stand under the function that opened the region" {
  openmp clang
}
