#!/usr/bin/env bats
# first_release/annotated is what release 0.1.0's `dft-annotate apply` made of first_release/plain.
load annotate
OLD=$BATS_TEST_DIRNAME/first_release

# run_both RELEASE: builds both programs, and runs them without the guard.
run_both() {
  rm -rf tool-run job-run
  with_release "$1" dft-cc gcc -Wall -Wextra -Werror tool.c -o tool
  assert_equal "$(run_traced tool-run "$PWD/tool")" 0
  with_release "$1" dft-cc mpicxx.mpich -Wall -Wextra -Werror job.cpp -o job
  run_traced job-run "$PWD/job"
  for program in tool job; do assert_equal "$(calls "$program-run")" $'main 1\nsave 1'; done
}

@test "it still builds, traces and passes check" {
  cp "$OLD"/annotated/* .
  assert_clean
  for release in 1.0.8 2.2.0; do run_both "$release"; done
  DFTRACER_ROOT=no dft-cc gcc -Wall -Wextra -Werror -c tool.c
  DFTRACER_ROOT=no dft-cc mpicxx.mpich -Wall -Wextra -Werror -c job.cpp
}

@test "remove gives the original back" {
  cp "$OLD"/annotated/* .
  dft-annotate remove
  diff -r . "$OLD/plain"
}

@test "apply rewrites it to the present form" {
  cp "$OLD"/annotated/* .
  cp -r "$OLD/plain" ../fresh
  dft-annotate apply
  dft-annotate apply ../fresh
  diff -r . ../fresh
  assert_clean
  # Only the guard now keeps DFTracer from dropping the argument of the program's fcntl.
  with_release 2.0.3 dft-cc gcc -Wall -Wextra -Werror tool.c -o tool
  assert_equal "$(with_release 2.0.3 dft-probe run --out run -- ./tool 2>/dev/null)" 0
  assert_equal "$(events run | jq -c 'select(.name == "save") | [.args.path, .args.offset]')" \
    '["data",3221225472]'
}

@test "apply keeps what was added by hand" {
  cp "$OLD/annotated/tool.c" .
  sed -i 's/^  struct flock.*/&\n  DFTRACER_C_FUNCTION_UPDATE_INT("mine", fd);/
    s/"comp", "io"/"comp", "mem"/' tool.c
  dft-annotate apply
  for kept in '"mine", fd' '"comp", "mem"' '"offset", offset'; do
    assert_contains "$(cat tool.c)" "$kept"
  done
}
