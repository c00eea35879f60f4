#!/usr/bin/env bats
# The front header makes hand-written annotations safe, on every release, with and without the
# guard.
load annotate
SAFETY=$BATS_TEST_DIRNAME/header/safety.c

# tags FOLDER FUNCTION KEY...: the values of those tags.
tags() {
  events "$1" | jq -c --arg name "$2" 'select(.name == $name) | [.args[$ARGS.positional[]]]' \
    --args "${@:3}"
}

# assert_safe FOLDER SUFFIX QUOTE: a wide number is text under KEY64 without the guard, and a number
# with it.
assert_safe() {
  assert_traced "$1" main
  assert_equal "$(tags "$1" numbers "offset$2" length "back$2")" \
    "[${3}5368709120$3,4096,$3-5368709120$3]"
  assert_equal "$(tags "$1" part mine)" '[7]'
  assert_equal "$(tags "$1" strings missing odd changed offset offset_text)" \
    '["(null)","\"a\\b\"\né","first",null,"far"]'
  assert_contains "$(tags "$1" strings zlong)" '["xxxxxxxx'
  assert_equal "$(zcat -f "$1"/*.pfw* | grep -a '"note"' | jq -r .args.value)" '(null)'
}

@test "without the guard: each span once, whole numbers and copied strings, on every release" {
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc gcc -O2 -c "$SAFETY"
  for release in $(wheel_versions); do
    echo "release $release"
    with_release "$release" dft-cc gcc safety.o -o app
    for arguments in '' fini; do
      run_traced "run-$release$arguments" "$PWD/app" $arguments
      assert_equal "$(calls "run-$release$arguments")" \
        $'hidden_return 2\nmain 1\nnumbers 1\npart 1\nstrings 1'
      assert_safe "run-$release$arguments" 64 '"'
    done
  done
}

@test "C++: the same, and spans close through an exception" {
  for release in "${RELEASES[@]}"; do
    with_release "$release" dft-cc g++ -x c++ "$SAFETY" -o app
    run_traced "run-$release" "$PWD/app"
    assert_safe "run-$release" 64 '"'
    assert_equal "$(tags "run-$release" throws size64 zero)" '["4294967296",0]'
    assert_contains "$(calls "run-$release")" 'step 1'
  done
}

@test "under the guard, wide numbers are numbers, text is escaped once, and spans outlast FINI" {
  for release in "${RELEASES[@]}"; do
    with_release "$release" dft-cc clang -O2 "$SAFETY" -o app
    with_release "$release" dft-probe run --out "run-$release" -- ./app fini
    assert_equal "$(calls "run-$release")" $'hidden_return 3\nmain 1\nnumbers 1\npart 1\nstrings 1'
    assert_safe "run-$release" '' ''
  done
}

@test "DFTracer's aggregation, which reads strings late, finds them intact" {
  with_release 2.0.3 dft-cc gcc "$SAFETY" -o app
  run_traced run DFTRACER_ENABLE_AGGREGATION=1 "$PWD/app"
  assert_equal "$(tags run strings changed missing)" '["first","(null)"]'
}

@test "it is safe where the run's variables arrive but the guard does not" {
  with_release 2.2.0 dft-cc gcc -no-pie -fno-pie "$SAFETY" -o app
  run_traced run DFT_GUARD_RUN=1 "$PWD/app"
  assert_safe run 64 '"'
}

@test "it adds no warning, from C89 to C23 and from C++98, and nor does the off switch" {
  for root in "$WHEELS/$(wheel_versions | tail -n 1)" no; do
    mapfile -t flags < <(dft-config --root "$root" --optional --cflags --lines)
    for compiler in {gcc,clang}' -x c -std='{c89,c11,c2x} \
      {g++,clang++}' -x c++ -std='{c++98,c++20}; do
      $compiler "${flags[@]}" -D_GNU_SOURCE -Wall -Wextra -Wpedantic -Wshadow -Wconversion \
        -Wcast-qual -Wundef -Werror -O2 -c "$SAFETY"
    done
  done
}

@test "DFTRACER_KIT_FULL_API adds DFTracer's own declarations, and the macros stay safe" {
  cat >main.cpp <<'END'
#include <dftracer/dftracer.h>
int main() {
  DFTRACER_CPP_INIT(NULL, NULL, NULL);
  DFTRACER_CPP_FUNCTION();
  DFTRACER_CPP_FUNCTION_UPDATE("size", TimeResolution(1) << 40);
  for (int call = 0; call < 3; ++call)
    DFTracer("direct", CPP_LOG_CATEGORY, DF_DATA_EVENT).finalize();
}
END
  for release in 1.0.8 "$(wheel_versions | tail -n 1)"; do
    with_release "$release" dft-cc g++ -DDFTRACER_KIT_FULL_API -std=c++11 -Wall -Wextra -Werror \
      main.cpp -o app
    run_traced "run-$release" "$PWD/app"
    assert_equal "$(calls "run-$release")" $'direct 3\nmain 1'
    assert_equal "$(tags "run-$release" main size64)" '["1099511627776"]'
  done
}
