#!/usr/bin/env bats
# dft-cc --annotate reaches the functions that hold the time: in headers, and in any main.
load annotate

setup() {
  mkdir "$BATS_TEST_TMPDIR/project"
  cd "$BATS_TEST_TMPDIR/project" || return
  export DFTRACER_ROOT=$VENV XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
}

# Two headers that include each other, reached through a third that has nothing to annotate.
write_library() {
  mkdir include src
  touch Makefile
  printf '%s\n' '#pragma once' '#include "sum.hpp"' 'struct Mesh {' '  int size() const { return 1000; }' \
    '  const char* fill(int* to) const { for (int i = 0; i < size(); ++i) to[i] = i; return __FILE__; }' '};' >include/mesh.hpp
  printf '%s\n' '#pragma once' '#include "mesh.hpp"' \
    'template <class T> T sum(T* of, int n) { T all = __LINE__; for (int i = 0; i < n; ++i) all += of[i]; return all; }' >include/sum.hpp
  echo '#include <mesh.hpp>' >src/all.hpp
  printf '%s\n' '#include <cstdio>' '#include "all.hpp"' '#include "../include/sum.hpp"' \
    'int main() { int cells[1000]; std::puts(Mesh().fill(cells)); std::printf("%d", sum(cells, 1000)); }' >src/main.cpp
}

@test "templates and methods in headers get spans, and nothing shows the copies" {
  write_library
  before=$(cat include/* src/*)
  for compiler in g++ 'clang++ -gdwarf-4'; do
    $compiler -Iinclude -MMD -MF plain.d -MT app src/main.cpp -o plain
    # shellcheck disable=SC2086
    quietly dft-cc --annotate $compiler -g -Wall -Wextra -Werror -Iinclude -MMD -MF app.d -MT app src/main.cpp -o app
    assert_equal "$(guarded_calls ./app)" 'fill 1 main 1 sum 1'
    assert_equal "$(<stdout)" "$(./plain)"
    assert_equal "$(grep -o '[^ ]*pp' app.d | xargs realpath | sort -u)" "$(grep -o '[^ ]*pp' plain.d | xargs realpath | sort -u)"
    refute_contains "$(strings app; cat app.d)" "$XDG_CACHE_HOME"
  done
  assert_equal "$(cat include/* src/*)" "$before"
}

@test "headers that are excluded, bundled or forced in stay as they are" {
  write_library
  quietly dft-cc --annotate g++ -Iinclude -include src/all.hpp src/main.cpp -o app
  assert_equal "$(guarded_calls ./app)" 'main 1'
  echo 'exclude-files = ["sum.hpp"]' >.dft-annotate.toml
  quietly dft-cc --annotate g++ -Iinclude src/main.cpp -o app
  assert_equal "$(guarded_calls ./app)" 'fill 1 main 1'
  mv include third_party && sed -i /sum.hpp/d src/main.cpp
  quietly dft-cc --annotate g++ -Ithird_party src/main.cpp -o app
  assert_equal "$(guarded_calls ./app)" 'main 1'
}

@test "if the headers' copies do not compile, the source keeps its spans" {
  write_library
  printf '#define NAME "sum.hpp"\n#include NAME\n' >>src/all.hpp
  run -0 dft-cc --annotate g++ -Iinclude src/main.cpp -o app
  assert_contains "$output" 'warning[not-annotated]: the headers of src/main.cpp'
  assert_equal "$(guarded_calls ./app)" 'main 1'
}

@test "a C header outside any project is annotated, even within extern \"C\"" {
  printf '#include <unistd.h>\nstatic inline int look(void) { return access("a", F_OK) * 0; }\n' >look.h
  printf '#include "look.h"\nint main(void) { return look(); }\n' >main.c
  printf 'extern "C" {\n#include "look.h"\n}\nint main() { return look(); }\n' >other.cpp
  for source in main.c other.cpp; do
    quietly dft-cc --annotate gcc -Wall -Wpedantic -Werror $source -lstdc++ -o app
    assert_equal "$(guarded_calls ./app)" 'look 1 main 1'
  done
}

@test "a main that the parser cannot follow has its span, with the guard and without" {
  printf '%s\n' '#include <unistd.h>' '#define TRY do {' '#define DONE } while (0);' \
    'int main(void) { TRY unlink("a"); unlink("b"); unlink("c"); DONE return 0; }' >main.c
  assert_equal "$(dft-annotate list --json main.c | jq -r '.functions[0].status')" not-understood
  quietly dft-cc --annotate gcc main.c -o app
  assert_equal "$(guarded_calls ./app)" 'main 1'
  run_traced run "$PWD/app"
  assert_traced run main
}

@test "a main that starts MPI in a helper has its span, and so has the helper" {
  printf '%s\n' '#include <mpi.h>' '#include <unistd.h>' 'static void start(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); }' \
    'int main(void) { start(); MPI_Finalize(); return access("a", F_OK) * 0; }' >main.c
  for DFTRACER_ROOT in "$VENV" "$PREFIX_IN_PLACE"; do
    quietly dft-cc --annotate mpicc.openmpi main.c -o app
    assert_equal "$(guarded_calls mpirun.openmpi -n 2 ./app)" 'main 2 start 2'
    assert_equal "$(guarded_calls --no-guard mpirun.openmpi -n 2 ./app)" 'main 2 start 2'
  done
}

@test "another program's names and signal handlers take nothing from main" {
  echo 'int initialize_region(int size) { return size; }' >other.c
  printf '%s\n' '#include <signal.h>' 'int main(void);' 'static void restart(int number) { (void)number; main(); }' \
    'void install(void) { signal(SIGHUP, restart); }' >daemon.c
  printf '#include <unistd.h>\nint main(void) { return access("a", F_OK) * 0; }\n' >main.c
  quietly dft-cc --annotate gcc main.c -o app
  assert_equal "$(guarded_calls ./app)" 'main 1'
}

@test "a pattern that matches nothing or cannot apply is reported by list, and with main" {
  write_library
  echo 'constexpr int twice(int n) { return 2 * n; }' >src/other.cpp
  printf '%s\n' 'exclude-files = ["gone/", "include/"]' 'exclude-functions = ["smu", "sum"]' \
    'include-functions = ["twice"]' >.dft-annotate.toml
  run -0 dft-cc --annotate g++ -c src/other.cpp
  refute_contains "$output" no-match
  for command in 'dft-annotate list' 'dft-cc --annotate g++ -Iinclude -c src/main.cpp'; do
    # shellcheck disable=SC2086
    run -0 $command
    assert_contains "$output" "no file matches 'gone/'"
    assert_contains "$output" "no function matches 'smu'"
    assert_contains "$output" 'twice: is constexpr'
    assert_equal "$(grep -c '^warning' <<<"$output")" 3
  done
}
