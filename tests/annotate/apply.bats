#!/usr/bin/env bats
# A small real program, annotated in place and at compile time, then built and run against real
# DFTracer.
load annotate
export DFTRACER_ROOT=$WHEELS/2.2.0

# The sample passes a NULL path, a quoted one, one that it frees, and an offset of 3 GiB; it returns
# from a macro.
assert_traces_sample() {
  rm -rf run
  assert_equal "$(run_traced run "$PWD/app")" "$expected"
  assert_traced run store_open
  assert_equal "$(events run |
    jq -c 'select(.name | startswith("store")) |
    [.name, .args.comp, .args.path // .args.offset // .args.offset64]' | LC_ALL=C sort)" \
    '["store_open","io","(null)"]
["store_open","io","data"]
["store_open","io","no/such \"folder\"/file"]
["store_remove","io","scratch"]
["store_write","io","3221225472"]
["store_write","io",0]
["store_write","io",8]'

  run run_traced failed "$PWD/app" fail
  assert_status 3
  assert_traced failed store_open
  rm -rf failed
}

build_plain() {
  copy_sample
  make -s CC="${1:-gcc}"
  expected=$(run_traced run "$PWD/app")
}

@test "in place: right on each kind of release, with no new warning" {
  build_plain
  run dft-annotate apply
  assert_contains "$output" '[not-linked]'
  assert_clean
  for release in "${RELEASES[@]}"; do
    with_release "$release" make -sB CC='dft-cc gcc'
    assert_traces_sample
  done
}

@test "in place: builds with clang, with the off switch, and with DFTracer's own header" {
  build_plain clang
  dft-annotate apply
  with_release 1.0.8 make -sB CC='dft-cc clang'
  assert_traces_sample
  env DFTRACER_ROOT=no make -sB CC='dft-cc clang'
  assert_equal "$(./app)" "$expected"
  gcc -Iinclude -I"$WHEELS/2.0.3/dftracer/include" -fsyntax-only src/*.c

  mkdir ../bare && cd ../bare
  echo 'int f(int n) { int twice = 2 * n; return twice; }' >bare.c
  dft-annotate apply --only f
  dft-cc gcc -std=c89 -pedantic-errors -c bare.c
}

@test "at compile time: the same trace, and every output names the originals" {
  for compiler in gcc clang; do
    build_plain "$compiler"
    location=$(./app fail || :)
    with_release 2.0.3 make -sB -j3 CC="dft-cc --annotate $compiler"
    assert_traces_sample
    assert_equal "$(./app fail || :)" "$location"
    diff -r -x '*.[od]' -x app -x run -x data . "$BATS_TEST_DIRNAME/sample"
    assert_contains "$(tr -d '\\\n' <src/store.d | tr -s ' ')" 'src/store.o: src/store.c '
    assert_contains "$(cat src/store.d)" $'\nsrc/app.h:'
    refute_contains "$(cat src/*.d && strings app)" /dft-cc
  done
}

@test "at compile time: diagnostics keep their lines, and an edit elsewhere is noticed" {
  copy_sample
  symbols_of_store() { dft-cc --annotate gcc -Iinclude -c src/store.c && nm store.o; }
  assert_contains "$(symbols_of_store)" dftkit_start_unguarded
  echo '__attribute__((constructor)) void early(void) {' \
    'store_write(store_open(""), 0); store_remove(0); store_fail(); }' >>src/app.c
  # The spans can now run before main, so only the guard may record them.
  refute_contains "$(symbols_of_store)" dftkit_start_unguarded

  cp "$BATS_TEST_DIRNAME/sample/src/app.c" src
  sed -i 's/  free(path);/  free(paht);/' src/store.c
  run symbols_of_store
  assert_status 1
  assert_contains "$output" 'src/store.c:23:8: error'
}

@test "at compile time: configure tests and preprocessing see the plain source" {
  echo 'int main(void) { return 0; }' | tee conftest.c >main.c
  dft-cc --annotate gcc -c conftest.c main.c
  assert_contains "$(dft-cc --annotate gcc -c main.c && nm main.o)" initialize_main
  refute_contains "$(nm conftest.o && dft-cc --annotate gcc -E main.c)" initialize_main
}

@test "at compile time: a computed include changes what no other include finds" {
  mkdir src lib build && touch Makefile
  echo '#define CELLS 64' >build/config.h
  echo '#define CELLS 1' >src/config.h
  echo '#define NEAR 2' | tee src/near.h >above.h
  mkdir lib/inner && echo '#define NEAR 3' | tee lib/near.h >lib/above.h
  echo '#include "config.h"' >lib/grid.h
  printf '%s\n' '#include <stdio.h>' '#include "grid.h"' '#define HAS(name) __has_include(name)' \
    '#if HAS("near.h")' '#include NAME' '#endif' \
    'int main(void) { printf("%d %d\n", CELLS, NEAR); return 0; }' >src/main.c
  for compiler in gcc clang; do
    for name in near.h ../above.h; do
      dft-cc --annotate "$compiler" -MMD -Ibuild -Ilib -Ilib/inner -DNAME="\"$name\"" src/main.c \
        -o app
      assert_equal "$(./app)" '64 2'
      refute_contains "$(cat app.d)" /dft-cc
    done
  done
  assert_equal "$(cat src/near.h)" '#define NEAR 2'
}

@test "the added headers build beside a program's own max, abs, random and hidden visibility" {
  printf '%s\n' '#define max(a, b) ((a) > (b) ? (a) : (b))' \
    '#define abs(x) ((x) < 0 ? -(x) : (x))' >own.h
  cat >main.c <<'END'
#include <unistd.h>
#pragma GCC visibility push(hidden)
#include "own.h"
#pragma GCC visibility pop
#ifndef __cplusplus
static int random(void) { return 1; }
#endif
static int save(size_t size) { return (int)write(1, "saved\n", size) + max(abs(-1), 0); }
int main(void) {
#ifndef __cplusplus
  if (random() != 1) return 1;
#endif
  return save(6) + save(0) + save(0) - 9;
}
END
  mkdir cpp && cp own.h cpp && cp main.c cpp/main.cpp
  for way in '--annotate' ''; do
    [[ -n $way ]] || dft-annotate apply
    dft-cc $way gcc -std=c89 -pedantic -Wall -Werror main.c -o app
    assert_equal "$(run_traced run "$PWD/app")" saved
    assert_equal "$(calls run)" $'main 1\nsave 3'
    rm -r run
    (cd cpp && dft-cc $way g++ -Wall -Werror main.cpp -o app && assert_equal "$(./app)" saved)
  done
  assert_clean
  dft-annotate remove
  refute_contains "$(cat main.c cpp/main.cpp)" DFT
}

@test "with MPI_Init outside main, each rank has a whole trace that names it" {
  copy_sample
  make -s CC='dft-cc --annotate mpicc.openmpi' CPPFLAGS=-DWITH_MPI
  dft-probe run --out run -- mpirun.openmpi -n 2 ./app
  assert_equal "$(dft-report run --json | jq -c '[.processes[].rank]')" '[0,1]'
}

@test "C++: spans close through exceptions, and destructors run before FINI" {
  cat >main.cpp <<'END'
#include <fcntl.h>
#include <unistd.h>
struct File {
  explicit File(const char* path) : fd(open(path, O_CREAT | O_WRONLY, 0600)) {}
  ~File() { close(fd); }
  void flush() const { fsync(fd); throw 1; }
  int fd;
};
int main() {
  const File file("data");
  try { file.flush(); } catch (int) { return 0; }
  return 1;
}
END
  dft-annotate apply
  assert_clean
  with_release 1.0.8 dft-cc g++ -Wall -Wextra -Wold-style-cast -Werror main.cpp -o app
  run_traced run "$PWD/app"
  assert_equal "$(calls run)" $'File 1\nflush 1\nmain 1\n~File 1'
}

@test "main is in the trace however the program calls exit, both ways and in both languages" {
  cat >main.c <<'END'
#include <stdlib.h>
#include <unistd.h>
static int work(void) { return unlink("a") + unlink("b") + 5; }
static void do_exit(int status) { exit(status); }
int main(int argc, char** argv) {
  (void)argv;
#ifndef __cplusplus
  if (argc == 1) exit(work());
#endif
  work();
  if (argc == 2) exit(3);
  do_exit(3);
}
END
  mkdir ../cpp && cp main.c ../cpp/main.cpp
  assert_keeps_main() {
    local arguments=()
    for _ in 1 2 3; do
      rm -rf run
      run -3 run_traced run "$PWD/app" "${arguments[@]}"
      assert_contains "$(calls run)" $'main 1\nwork 1'
      arguments+=(more)
    done
  }
  for release in 2.0.3 2.2.0; do
    with_release "$release" dft-cc --annotate gcc -Wall -Werror main.c -o app
    assert_keeps_main
    with_release "$release" dft-cc --annotate g++ -Wall -Werror ../cpp/main.cpp -o app
    assert_keeps_main
  done
  dft-annotate apply ../cpp
  assert_clean ../cpp
  env DFTRACER_ROOT=no dft-cc g++ -Wall -Werror ../cpp/main.cpp -o app
  with_release 1.0.8 dft-cc g++ ../cpp/main.cpp -o app
  assert_keeps_main
}

@test "main ends once where MPI_Finalize may come twice, on each kind of release" {
  cat >main.c <<'END'
#include <mpi.h>
#include <unistd.h>
int main(int argc, char** argv) {
  int done = 0;
  MPI_Init(&argc, &argv);
  unlink("a"), unlink("b");
  if (argc > 1) MPI_Finalize();
  MPI_Finalized(&done);
  if (!done) MPI_Finalize();
  return 0;
}
END
  for release in "${RELEASES[@]}"; do
    with_release "$release" dft-cc --annotate mpicc.mpich -Wall -Werror main.c -o app
    for arguments in '' early; do
      run_traced "run-$release$arguments" "$PWD/app" $arguments
      assert_equal "$(calls "run-$release$arguments")" 'main 1'
    done
  done
}

@test "links: a file is a target under any name that the user gives it" {
  mkdir -p links real/deep
  echo 'void save(void) { unlink("a"); }' >real/m.c
  echo 'int unrelated;' >m.c
  ln -s ../real/m.c links/m.c
  ln -s real/deep deep
  run -2 dft-annotate list links
  assert_contains "$output" 'all links to other folders'
  assert_contains "$(dft-annotate list links real)" 'real/m.c:1  save'
  assert_contains "$(dft-annotate list deep/..)" 'deep/../m.c:1  save'
  dft-annotate apply deep/../m.c
  assert_contains "$(cat real/m.c)" DFTRACER_C_FUNCTION_START
  assert_equal "$(cat m.c)" 'int unrelated;'
}

@test "nothing is lost: --diff, modes, links, a second run, remove and read-only files" {
  copy_sample
  mv src/app.c src/app.real
  ln -s app.real src/app.c
  chmod 750 src/store.c
  cp -a . ../original
  dft-annotate apply --diff >../all.patch
  diff -r . ../original

  chmod a-w src/store.c
  run dft-annotate apply
  assert_status 2
  diff -r . ../original
  chmod u+w src/store.c

  dft-annotate apply
  [[ -L src/app.c && $(stat -c %a src/store.c) == 750 ]]
  assert_contains "$(dft-annotate apply 2>&1)" 'changed 0 files'
  cp -a ../original ../patched
  patch -sd ../patched -p1 <../all.patch
  diff -r . ../patched

  dft-annotate remove
  cmp src/app.c ../original/src/app.c
  refute_contains "$(cat src/*.c)" DFT
}

@test "hard links stay, and what a killed run left is removed" {
  echo 'void save(void) { unlink("a"); }' | tee a.c >../before
  ln a.c b.c && ln a.c ../outside
  touch ".dft-$(sh -c 'echo $$')-0.tmp" ".dft-$$-0.tmp"
  dft-annotate apply
  assert_contains "$(cat ../outside)" DFTRACER_C_FUNCTION_START
  assert_equal "$(echo .dft-*)" ".dft-$$-0.tmp"
  dft-annotate remove
  assert_equal "$(stat -c %h a.c)" 3
  cmp b.c ../before
}

@test "the kit's vendored files are no part of the project" {
  printf 'AC_INIT([x],[1])\nAC_PROG_CC\nDFT_CHECK\nAC_OUTPUT\n' >configure.ac
  printf '#include <stdio.h>\nint main(void) { return remove("x"); }\n' >m.c
  dft-probe vendor .
  for command in apply remove; do
    assert_equal "$(dft-annotate "$command" --json . "$(find . -name link_test.c)" |
      jq -c .changed_files)" '["m.c"]'
    assert_clean
  done
  dft-probe vendor .
}

@test "naming files one by one ends where naming them all does, and says where INIT belongs" {
  copy_sample
  cp -r . ../at-once
  dft-annotate apply ../at-once
  assert_contains "$(dft-annotate apply src/store.c 2>&1)" 'INIT belongs in app_main, in src/app.c'
  dft-annotate apply src/main.c
  dft-annotate apply src/app.c
  diff -r . ../at-once
  assert_clean
}

@test "the manual's function comes out as the manual shows it" {
  example() {
    awk -v wanted="$1" '/^```/ { inside = $0 == "```c" && ++seen == wanted; next } inside' \
      "$REPO/docs/annotate.md"
  }
  example 1 >store.c
  dft-annotate apply
  assert_equal "$(grep -v '^#include' store.c)" "$(example 2)"
}
