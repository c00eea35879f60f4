#!/usr/bin/env bats
# Programs that go around the usual ways of starting, ending and calling.
load guard

unusual() { program cc unusual.c -O1; }

@test "a child of clone has a trace of its own" {
  faithful "$(unusual)" clones
}

@test "a program that cannot have the guard is named, however it is started" {
  cc -static -x c - -o alone <<<'int main(void) { return 0; }'
  for script in "$PWD/alone; true" "$PWD/alone | cat" "PATH=$PWD; exec alone" \
    "env -i $PWD/alone; true"; do
    traced --preload bash -c "$script"
    assert_contains "$(<stderr)" 'untraced-program'
  done
  traced --preload "$(unusual)" shell_without_environment
  assert_contains "$(<stderr)" 'untraced-program'
}

@test "an ordinary pipeline raises no alarm" {
  traced --preload bash -c 'yes | head -1 >one; /bin/true; no-such-program 2>/dev/null; true'
  refute_contains "$(<stderr)" warning
}

@test "threads are counted under a limit on memory, and the trace says so when there is none left" {
  traced --preload "$(DFTRACER_ROOT=no unusual)" threads_in_little_memory
  assert_written_is_size threads
  assert_equal "$(stat -c %s traced/threads)" 32000
  traced --preload "$(DFTRACER_ROOT=no unusual)" thread_without_memory
  assert_equal "$(stat -c %s traced/threads)" 1000
  assert_contains "$(<stderr)" 'Cannot allocate memory'
}

@test "a library with its own initialize_region and exit handler works, and a plug-in unloads" {
  cc -shared -fPIC -DLIBRARY "$PROGRAMS/own_library.c" -o libown.so
  cc -shared -fPIC -DLIBRARY -DPLUGIN -fopenmp "$PROGRAMS/own_library.c" -o plugin.so
  cc "$PROGRAMS/own_library.c" "$PWD/libown.so" -o app
  faithful --preload "$PWD/app" "$PWD/plugin.so"
  assert_equal "$(xargs <traced/stdout)" '14 1 1'
  traced "$PWD/app" "$PWD/plugin.so"
  diff plain/stdout traced/stdout
}

@test "the guard's start does not disturb an allocator, GOTCHA or UCX's memory hooks" {
  # The library has `main` too, so the program is nothing else.
  cc -shared -fPIC "$PROGRAMS/neighbour.c" -o libneighbour.so
  cc "$PWD/libneighbour.so" -o app
  faithful --preload "$PWD/app"
  assert_equal "$(<traced/stdout)" 'allocations while starting: 0
mmap is in libc.so.6'
}

@test "the guard may wake on one thread while another forks, or loads a plug-in" {
  first=$(program cc late_tracer.c -shared -fPIC -DPLUGIN)
  second=$(program cc late_tracer.c -shared -fPIC -DPLUGIN -DCONSTRUCTOR)
  app=$(DFTRACER_ROOT=no program cc late_tracer.c -rdynamic)
  traced "$app" "$first"
  assert_contains "$(traces tree)" 'annotated 2 0'
  traced "$app" "$first" "$second"
  assert_contains "$(traces tree)" 'annotated 2 0'
}

@test "rare slow calls of a short function keep their time" {
  traced "$(unusual)" rare_misses
  # Up to 61 of the 800 slow calls may pass before one is timed, and a busy machine can stretch each
  # of those. Without the timing that follows a slow call, nearly all of this time would be missing.
  assert_query "map(select(.name == \"look_up\").args.dft_ns) | add
    > 0.75 * $(<traced/varying)" true
}

@test "OpenMP tasks are their threads' work, at whichever barrier they run" {
  for compiler in gcc clang; do
    traced "$(program "$compiler" tasks.c -fopenmp)"
    assert_equal "$(traces tree | grep task)" 'main/omp parallel/omp thread/task 60 0'
    assert_query 'any(.args.dft_unended)' false
  done
}

# It can start before its own constructors, which would then undo what it had set up.
@test "the guard needs no library but glibc, and has no global that is set at run time" {
  guard=$DFT_BUILD/lib/dftracer-kit/libdft-guard.so
  readelf -d "$guard" | grep NEEDED >needed
  assert_equal "$(grep -vE '\[(libc|libdl|librt|libpthread|ld-linux[-_a-z0-9]*)\.so' needed)" ''
  refute_contains "$(nm "$guard")" _GLOBAL__sub_I
}
