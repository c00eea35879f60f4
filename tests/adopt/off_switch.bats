#!/usr/bin/env bats
load ../helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  OFF=$(dft-config --root no --optional --cflags)
  USES=$BATS_TEST_DIRNAME/every_macro.c
}

# The annotation macros that the header behind these flags defines, each with a comma for each
# further parameter.
macros() {
  echo '#include <dftracer/dftracer.h>' | c++ "$@" -x c++ -dM -E - |
    sed -nE 's/^#define (DFTRACER_C(PP)?_[A-Z_]*(\([^)]*\))?).*/\1/p' | tr -d '[:lower:]' |
    sed -E 's/([(,])_+/\1/g' | sort
}

@test "it and the front header have exactly the macros and parameters of the reference wheels" {
  for version in $(wheel_versions); do
    mapfile -t flags < <(dft-config --root "$WHEELS/$version" --cflags --lines)
    macros -I"$WHEELS/$version/dftracer/include" "${flags[@]}"
  done | sort -u >real
  [ "$(wc -l <real)" -gt 50 ]
  diff real <(macros "$OFF")
  mapfile -t flags < <(dft-config --root "$WHEELS/$(wheel_versions | tail -n 1)" --cflags --lines)
  diff real <(macros "${flags[@]}")
}

@test "the sample uses every macro, and is sound code for the front header and for DFTracer's" {
  for name in $(macros "$OFF" | cut -d '(' -f 1); do
    grep -qw "$name" "$USES" || fail "$name is not used"
  done
  for language in c c++; do
    newest=$WHEELS/$(wheel_versions | tail -n 1)
    DFTRACER_ROOT=$newest dft-cc cc -x $language -Wall -Wextra -Werror -fsyntax-only "$USES"
    cc -I"$newest/dftracer/include" -I"$REPO/include/missing" -x $language -fsyntax-only "$USES"
  done
}

@test "it is silent, evaluates nothing and leaves no code" {
  for compiler in 'gcc -x c -std=c99' 'clang -x c -std=c99' 'g++ -x c++ -std=c++11' \
    'clang++ -x c++ -std=c++20'; do
    $compiler "$OFF" -Wall -Wextra -Wpedantic -Wshadow -Werror -O0 "$USES" -o program
    ./program
    $compiler "$OFF" -O2 -c "$USES" -o annotated.o
    sed '/^  DFTRACER_/d; /= DFTRACER_/d' "$USES" | $compiler "$OFF" -w -O2 -c - -o plain.o
    diff <(objdump -d annotated.o | tail -n +4) <(objdump -d plain.o | tail -n +4)
  done
}

@test "it refuses what the real header refuses" {
  for statement in 'DFTRACER_C_FUNCTION_END();' 'DFTRACER_C_INIT(NULL, NULL, 7);' \
    'DFTRACER_C_FUNCTION_START(); DFTRACER_C_FUNCTION_UPDATE_STR("size", 7);' \
    'DFTRACER_C_FUNCTION_START(); DFTRACER_C_FUNCTION_UPDATE_INT("size", typo);'; do
    printf '#include <dftracer/dftracer.h>\nvoid f(void) { %s }\n' "$statement" >bad.c
    for compiler in gcc 'g++ -x c++'; do
      # shellcheck disable=SC2086
      run -1 $compiler "$OFF" -Werror -fsyntax-only bad.c
    done
  done
}
