#!/usr/bin/env bats
# DFTracer's C functions have no prefix, so a program can have functions of the same names.
load ../helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cat >main.c <<'END'
#include <dftracer/dftracer.h>
#include <stdio.h>
#include <unistd.h>

int own_calls(void);

static void save(void) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_UPDATE_INT("count", 7);
  DFTRACER_C_FUNCTION_UPDATE_STR("mode", "fast");
  DFTRACER_C_FUNCTION_UPDATE_INT_TYPE("typed_count", 8, 1);
  DFTRACER_C_FUNCTION_UPDATE_STR_TYPE("typed_mode", "slow", 1);
  access("data", F_OK);
  DFTRACER_C_FUNCTION_END();
}

int main(void) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  DFTRACER_C_APP_METADATA_INT("steps", 3);
  DFTRACER_C_APP_METADATA_STR("case", "small");
  DFTRACER_C_METADATA(note, "solver", "direct");
  /* DFTracer deletes a trace that has fewer than three events. */
  for (int step = 0; step < 3; ++step) save();
  DFTRACER_C_FINI();
  printf("%d\n", own_calls());
  return 0;
}
END
  # The program has a function for each name, and counts their calls. It makes only one itself.
  {
    echo 'static int calls;'
    sed -n 's/^ *"\([a-z_]*\)",$/int \1(void) { return ++calls; }/p' "$REPO/src/dftracer/names.h"
    echo 'int own_calls(void) { return initialize_region(); }'
  } >own.c
}

assert_tagged() {
  for tag in '"count":7' '"mode":"fast"' '"typed_count":8' '"typed_mode":"slow"' direct; do
    zgrep -q "$tag" "$1"/*.pfw* || fail "no $tag in the traces in $1" || return
  done
}

@test "the macros reach DFTracer, and never the program's own functions" {
  for flags in -O0 '-O2 -fvisibility=hidden' '-fno-pie -no-pie'; do
    read -ra words <<<"$flags"
    DFTRACER_ROOT=$VENV dft-cc cc "${words[@]}" main.c own.c -o app
    rm -rf by-hand
    assert_equal "$(./app)" 1
    assert_equal "$(run_traced by-hand "$PWD/app")" 1
    assert_traced by-hand save
    assert_tagged by-hand
  done
}

@test "they reach the guard too, and dft-probe sees no clash" {
  DFTRACER_ROOT=$VENV dft-cc cc main.c own.c -o app
  run -0 dft-probe binary app
  refute_contains "$output" name-clash
  run -0 --separate-stderr dft-probe run --out guarded -- ./app
  assert_equal "$output" 1
  assert_traced guarded save
  assert_tagged guarded
}

@test "with the oldest release, which lacks some of the functions" {
  DFTRACER_ROOT=$WHEELS/$(wheel_versions | head -n 1) dft-cc cc main.c own.c -o app
  assert_equal "$(run_traced by-hand "$PWD/app")" 1
  assert_traced by-hand save
}
