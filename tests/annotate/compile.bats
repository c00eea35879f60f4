#!/usr/bin/env bats
# dft-cc --annotate never breaks a build, skips no source silently, and keeps objects in step with
# edits.
load annotate

setup() {
  mkdir "$BATS_TEST_TMPDIR/project"
  cd "$BATS_TEST_TMPDIR/project" || return
  export DFTRACER_ROOT=$VENV XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
  CACHE=$XDG_CACHE_HOME/dftracer-kit/annotate
}

# write_program: main calls save, which is in a file of its own.
write_program() {
  printf '%s\n' '#include <unistd.h>' \
    'int save(void) { return (access("a", F_OK) + access("c", F_OK) + access("d", F_OK)) * 0; }' \
    >save.c
  printf 'int save(void);\nint main(void) { return save(); }\n' >main.c
  # shellcheck disable=SC2016
  printf '%s\n' 'CC = dft-cc --annotate gcc' 'app: main.o save.o' $'\t$(CC) $^ -o $@' \
    '-include *.d' >Makefile
}

# make_large: from this size on, an edit is annotated without the rest of the project.
make_large() { yes '// filler' | head -c 2200000 >filler.c; }

# traced PROGRAM: the calls in its trace, on one line.
traced() {
  rm -rf run
  run_traced run "$PWD/$1" >/dev/null && calls run | paste -sd ' '
}

# analyses COMMAND...: how many times it reads filler.c, which only an analysis of the whole project
# does.
analyses() {
  strace -f -qq -e trace=openat -o ../opened "$@" >&2
  grep -c 'filler\.c"' ../opened || :
}

@test "-Werror passes wherever it did, and the source is still annotated" {
  printf '%s\n' '#include <cstdio>' 'namespace { struct Impl { int n; }; }' \
    'struct Holder { Impl impl; };' \
    'int main() { Holder holder{{0}}; std::fclose(std::fopen("x", "w"));' \
    '  std::fclose(std::fopen("y", "w")); return holder.impl.n; }' >main.cpp
  for options in '' -Werror '-Werror -Wframe-larger-than=32'; do
    # shellcheck disable=SC2086
    quietly dft-cc --annotate g++ $options main.cpp -o app
    assert_equal "$(traced app)" 'main 1'
  done
}

@test "a precompiled header is still used" {
  echo '#include <unistd.h>' >all.h
  printf '#include "all.h"\nint main() { return unlink("a"); }\n' >main.cpp
  dft-cc --annotate g++ -x c++-header all.h
  run -0 dft-cc --annotate g++ -H -c main.cpp
  assert_contains "$output" '! all.h.gch'
  assert_contains "$(nm main.o)" initialize_
}

@test "a BOM, CRLF, no final newline and an odd path change nothing" {
  mkdir "my é #1" && cd "my é #1" && touch Makefile
  echo '#include <stdio.h>' >near.h
  printf '%s' $'\xef\xbb\xbf#include "near.h"\r\n/* \xe9 */\r\n' \
    'int main(void) { remove("a"); return !printf("%d %s", __LINE__, __FILE__); }' >'my main.c'
  for source in 'my main.c' "$PWD/my main.c"; do
    gcc -MMD "$source" -o app && expected=$(./app && tr -d '\\\n ' <app.d)
    quietly dft-cc --annotate gcc -MMD "$source" -o app
    assert_equal "$(./app && sed 's|[^ ]*/kit_macros.h||' app.d | tr -d '\\\n ')" "$expected"
    assert_contains "$(nm app)" initialize_main
  done
}

@test "the user's own warnings and errors appear once, as the compiler words them" {
  printf '#include <unistd.h>\nint main(void) {\n  int unused;\n  return unlink("a");\n}\n' >main.c
  for options in -Wall '-Wall -Werror'; do
    # shellcheck disable=SC2086
    assert_equal "$(dft-cc --annotate gcc $options -c main.c 2>&1; echo $?)" \
      "$(gcc $options -c main.c 2>&1; echo $?)"
  done
}

@test "a copy that does not compile gives way to the original, with a warning" {
  write_program
  run -0 dft-cc --annotate gcc -Dinitialize_region=1 -MD -c save.c
  assert_contains "$output" 'warning[not-annotated]: save.c is compiled without annotations'
  assert_contains "$(nm save.o)" 'T save'
  refute_contains "$(cat save.d)" "$CACHE"
}

@test "each source that is left out is named on every compile, unless the settings exclude it" {
  write_program
  mkdir .generated && cp save.c .generated/made.c
  printf '#define OPEN {\nint odd(void) OPEN return 1; }\n' >odd.c
  cp save.c save.txt
  for source in .generated/made.c odd.c odd.c '-x c save.txt'; do
    # shellcheck disable=SC2086
    run -0 dft-cc --annotate gcc -c $source
    assert_contains "$output" "${source##* }"
    assert_contains "$output" 'compiled without annotations'
  done
  printf 'version = 1\nexclude-files = ["odd.c", ".generated/*"]\n' >.dft-annotate.toml
  quietly dft-cc --annotate gcc -c odd.c .generated/made.c

  echo 'not toml' >.dft-annotate.toml
  run -0 dft-cc --annotate gcc -c save.c
  assert_contains "$output" 'warning[not-annotated]'
  assert_contains "$output" .dft-annotate.toml
}

@test "C++20 module units are annotated, with and without a global fragment" {
  touch Makefile
  printf '%s\n' '// Saves.' 'module;' '#include <unistd.h>' 'export module disk;' \
    'export int save() { return access("a", F_OK) * 0 + __LINE__; }' 'export int load();' >disk.cppm
  printf '%s\n' 'module disk;' 'extern "C" int access(const char*, int);' \
    'int load() { return access("b", 0) * 0 + __LINE__; }' >load.cpp
  printf '%s\n' 'import disk;' 'int main() { return save() + load() - 8; }' >main.cpp
  for source in disk.cppm load.cpp main.cpp; do
    quietly dft-cc --annotate g++ -std=c++20 -fmodules-ts -pedantic-errors -x c++ -c $source
  done
  dft-cc g++ disk.o load.o main.o -o app
  assert_equal "$(traced app)" 'load 1 main 1 save 1'
}

@test "under clang, a module's importers compile, and its interface is annotated" {
  touch Makefile
  printf '%s\n' 'module;' '#include <unistd.h>' 'export module disk;' \
    'export int save() { return access("a", F_OK) * 0; }' >disk.cppm
  printf '%s\n' 'import disk;' '#include <string>' \
    'int main() { return save() + save() + std::string().size(); }' >main.cpp
  quietly dft-cc --annotate clang++ -std=c++20 -Werror --precompile disk.cppm -o disk.pcm
  quietly dft-cc --annotate clang++ -std=c++20 -Werror -c disk.pcm
  quietly dft-cc --annotate clang++ -std=c++20 -Werror -fprebuilt-module-path=. disk.o main.cpp \
    -o app
  assert_equal "$(traced app)" 'main 1 save 2'
}

@test "unity builds are annotated, in a folder like CMake's own, and configure tests are not" {
  mkdir -p cmake/Modules && cd cmake/Modules
  write_program && rm Makefile
  printf '#include <unistd.h>\nint main(void) { return access("a", F_OK) * 0; }\n' >check.c
  # shellcheck disable=SC2016
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(a C)' \
    'add_executable(app main.c save.c)' \
    'try_compile(works ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR}/check.c' \
    '  COPY_FILE ${CMAKE_BINARY_DIR}/check)' >CMakeLists.txt
  printf '%s\n' "project('a', 'c')" "executable('app', 'main.c', 'save.c')" >meson.build
  export CC='dft-cc --annotate gcc'
  cmake -G Ninja -B by-cmake -DCMAKE_UNITY_BUILD=ON
  meson setup by-meson --unity on
  for tree in by-cmake by-meson; do
    refute_contains "$(ninja -C $tree)" warning
    assert_equal "$(traced $tree/app)" 'main 1 save 1'
    assert_contains "$(ninja -C $tree)" 'no work to do'
  done
  refute_contains "$(nm by-cmake/check)" initialize_
}

@test "the user's prefix maps hold for the copy and for the headers beside it" {
  mkdir src && touch Makefile
  echo 'static const char* header(void) { return __FILE__; }' >src/near.h
  printf '%s\n' '#include <stdio.h>' '#include "near.h"' \
    'int main(void) { remove("a"); return !printf("%s %s", __FILE__, header()); }' >src/main.c
  unit_name() { readelf --debug-dump=info "$1" | grep -m1 DW_AT_name | sed 's/.*: //'; }
  for compiler in gcc 'clang -gdwarf-4'; do
    for options in "-ffile-prefix-map=$PWD=/top $PWD/src/main.c" \
      '-ffile-prefix-map=src=/top src/main.c' \
      "-fdebug-prefix-map=$PWD=/top $PWD/src/main.c" '-fmacro-prefix-map=src/=top/ src/main.c'; do
      # shellcheck disable=SC2086
      $compiler -g $options -o plain && dft-cc --annotate $compiler -g $options -o app
      assert_contains "$(nm app)" initialize_main
      assert_equal "$(./app) $(unit_name app)" "$(./plain) $(unit_name plain)"
      refute_contains "$(strings app)" "$CACHE"
    done
  done
}

@test "one make follows new settings, and an edit that changes another file's annotations" {
  for size in small large; do
    mkdir "../$size" && cd "../$size"
    write_program
    [[ $size == small ]] || make_large
    echo 'version = 1' >.dft-annotate.toml
    quietly make CFLAGS=-MMD
    echo 'exclude-functions = ["save"]' >>.dft-annotate.toml
    quietly make CFLAGS=-MMD
    assert_equal "$(traced app)" 'main 1'
    rm .dft-annotate.toml
    quietly make CFLAGS=-MMD
    assert_equal "$(traced app)" 'main 1 save 1'

    # With save.o first, make has passed it by the time that it compiles the edit.
    rm ./*.d && sed -i 's/main.o save.o/save.o main.o/' Makefile
    echo '__attribute__((constructor)) void early(void) { save(); }' >>main.c
    quietly make
    assert_equal "$(traced app)" 'main 1'
    make -q
  done
}

@test "an outdated object in an archive is named, and the next make rebuilds it" {
  write_program
  # shellcheck disable=SC2016
  printf '%s\n' 'CC = dft-cc --annotate gcc' 'app: libsave.a main.o' \
    $'\t$(CC) main.o -L. -lsave -o $@' \
    'libsave.a: save.o' $'\tar rcs $@ $^' >Makefile
  quietly make
  echo '__attribute__((constructor)) void early(void) { save(); }' >>main.c
  run -0 make
  assert_contains "$output" 'warning[stale-annotations]'
  assert_contains "$output" "$PWD/save.o"
  run -0 make
  refute_contains "$output" stale-annotations
  assert_equal "$(traced app)" 'main 1'
}

@test "a large project is analysed once by a cold build, and by no compile after an ordinary edit" {
  write_program && make_large
  for number in 1 2 3 4 5 6; do sed "s/save/save$number/" save.c >save$number.c; done
  assert_equal "$(analyses make -j8 app save{1..6}.o)" 1

  sed -i 's/"a"/"b"/; 1i // A comment.' save.c
  assert_equal "$(analyses make)" 0
  echo 'int sync_all(void) { return fsync(1) * 0; }' >>save.c
  sed -i 's/^int save(void) {/int sync_all(void);\n& sync_all();/' save.c
  assert_equal "$(analyses make save.o)" 0
  cp save.o provisional.o
  assert_equal "$(analyses make)" 1
  assert_equal "$(traced app)" 'main 1 save 1 sync_all 1'
  make -B
  cmp save.o provisional.o
}

@test "in a large project, an edited file keeps guard-only spans that other files make unsafe" {
  write_program && make_large
  echo '__attribute__((constructor)) void early(void) { save(); }' >>main.c
  make
  sed -i 's/return (/int local = 0; return local + (/' save.c
  assert_equal "$(analyses make save.o)" 0
  assert_contains "$(nm save.o)" dftkit_decide_mode
  refute_contains "$(nm save.o)" dftkit_start_unguarded
  # A new call from a function that runs before main makes its callee unsafe too.
  sed -i 's/^int save(void) {/static int more(void) { return fsync(1); }\n& more();/' save.c
  assert_equal "$(analyses make save.o)" 1
  refute_contains "$(nm save.o)" dftkit_start_unguarded
}

@test "in a large project, main gets no INIT while it leads to the author's own" {
  write_program && make_large
  sed -i 's/save.o/save.o start.o/' Makefile
  printf '%s\n' '#include <dftracer/dftracer.h>' 'int save(void);' 'int start(void) {' \
    '  DFTRACER_C_INIT(NULL, NULL, NULL);' '  return save();' '}' >start.c
  printf 'int start(void);\nint main(void) {\n  return start();\n}\n' >main.c
  holder_of_init() { nm -A ./*.o | sed -n 's/:.* U initialize_main$//p'; }
  make
  echo '// A comment.' | tee -a start.c >>main.c
  assert_equal "$(analyses make) $(holder_of_init)" '0 ./start.o'
  assert_equal "$(traced app)" 'save 1 start 1'
  sed -i /_INIT/d start.c
  assert_equal "$(analyses make) $(holder_of_init)" '1 ./main.o'
}

@test "a cache that is damaged, or cannot be made, changes nothing" {
  write_program
  make
  for file in index results; do
    printf damage | dd of="$(echo "$CACHE"/project-*/$file)" bs=1 seek=40 conv=notrunc
    quietly make -B
    assert_equal "$(traced app)" 'main 1 save 1'
  done
  touch file
  XDG_CACHE_HOME=$PWD/file quietly make -B
  assert_equal "$(traced app)" 'main 1 save 1'
}

@test "the cache drops what is a month old, and the oldest beyond 1 GiB" {
  write_program
  for days in 1 2 3 40; do
    mkdir -p "$CACHE/project-$days"
    truncate -s "$((days == 40 ? 1 : 400))M" "$CACHE/project-$days/results"
    touch -d "$days days ago" "$CACHE/project-$days"
  done
  make
  assert_equal "$(cd "$CACHE" && echo project-{?,??} dft-cc-*)" \
    'project-1 project-2 project-?? dft-cc-*'
}
