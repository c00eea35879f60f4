#!/usr/bin/env bats
# Random sequences of file calls, threads, forks and signals. SEEDS chooses others, as in
# SEEDS=$(seq 500).
load guard

mapfile -t seeds <<<"${SEEDS:-$(seq 12)}"

# With the off switch: DFTracer takes a lock for each span even when it is disabled, and a forked
# child can inherit it.
untraced_program() { DFTRACER_ROOT=no program cc random_calls.c; }

# Odd seeds record every call.
one_seed() {
  local options=()
  (($1 % 2 == 0)) || options=(--every-call)
  plain "$(untraced_program)" "$1"
  traced "${options[@]}" "$(program cc random_calls.c)" "$1"
  assert_same_behaviour && assert_same_bytes '' && assert_written_is_size varying
}

@test "random programs leave the same files, results and errno, and have strace's totals" {
  each one_seed "${seeds[@]}"
}

# sanitized_guard SANITIZERS: runs the same programs with both them and the guard built so.
sanitized_guard() {
  local folder=$DFT_BUILD/guard-${1%%,*} app seed
  cmake -G Ninja -S "$REPO" -B "$folder" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-g1 \
    "-DDFT_SANITIZE=$1" >/dev/null
  cmake --build "$folder" --target dft-guard
  # Not linked with DFTracer, whose fork handler a guard that is built for TSan cannot keep out.
  app=$(DFTRACER_ROOT=no program cc random_calls.c "-fsanitize=$1")
  # The sanitizers' malloc, unlike glibc's, can leave a child with a lock that another thread held
  # during the fork. The child then hangs in its next fopen, with or without the guard.
  for seed in 1 2 3 4; do
    plain "$(untraced_program)" --no-forks-in-threads "$seed"
    with_guard "$folder" $((seed % 2)) "$app" --no-forks-in-threads "$seed"
    refute_contains "$(<stderr)" Sanitizer
    assert_same_behaviour
    assert_same_bytes "$OWN_FILES"
  done
  with_guard "$folder" 0 "$(program cc hot.c "-fsanitize=$1")" tree
  assert_equal "$(<traced/status) $(<stderr)" '0 '
  with_guard "$folder" 0 "$(program cc annotated.c "-fsanitize=$1")"
  assert_equal "$(<traced/status) $(<stderr)" '0 '
}

# with_guard BUILD EVERY_CALL COMMAND...: by hand, since dft-probe would use the guard that was
# built with it. The guard comes after the sanitizer's run time, which must start first.
with_guard() {
  local run_time
  run_time=$(ldd "$3" | awk '/lib[at]san/ { print $3 }')
  # TSan would install these handlers before it is ready for the guard's instrumented sigaction.
  export TSAN_OPTIONS=handle_segv=0:handle_sigbus=0:handle_sigfpe=0
  rm -rf traced traces records
  mkdir traces
  in_folder traced setarch -R env "LD_PRELOAD=$run_time:$1/lib/dftracer-kit/libdft-guard.so" \
    DFTRACER_ENABLE=1 DFT_GUARD_RUN=test DFT_GUARD_ALL=1 "DFT_GUARD_STEM=$PWD/traces/trace" \
    "DFT_GUARD_EVERY_CALL=$2" "${@:3}"
}

@test "ASan and UBSan find nothing in the guard" {
  sanitized_guard address,undefined
}

@test "TSan finds nothing in the guard" {
  sanitized_guard thread
}
