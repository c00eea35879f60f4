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
  printf '%s\n' '#pragma once' '#include "sum.hpp"' 'struct Mesh {' \
    '  int size() const { return 1000; }' \
    '  const char* fill(int* to) const {' \
    '    for (int i = 0; i < size(); ++i) to[i] = i; return __FILE__; }' '};' >include/mesh.hpp
  printf '%s\n' '#pragma once' '#include "mesh.hpp"' \
    'template <class T> T sum(T* of, int n) { T all = __LINE__;' \
    '  for (int i = 0; i < n; ++i) all += of[i]; return all; }' >include/sum.hpp
  echo '#include <mesh.hpp>' >src/all.hpp
  printf '%s\n' '#include <cstdio>' '#include "all.hpp"' '#include "../include/sum.hpp"' \
    'int main() { int cells[1000]; std::puts(Mesh().fill(cells));' \
    '  std::printf("%d", sum(cells, 1000)); }' >src/main.cpp
}

@test "templates and methods in headers get spans, and nothing shows the copies" {
  write_library
  before=$(cat include/* src/*)
  for compiler in g++ 'clang++ -gdwarf-4'; do
    $compiler -Iinclude -MMD -MF plain.d -MT app src/main.cpp -o plain
    # shellcheck disable=SC2086
    quietly dft-cc --annotate $compiler -g -Wall -Wextra -Werror -Iinclude -MMD -MF app.d -MT app \
      src/main.cpp -o app
    assert_equal "$(guarded_calls ./app)" 'fill 1 main 1 sum 1'
    assert_contains "$(dft-report traces)" Mesh::fill
    assert_equal "$(<stdout)" "$(./plain)"
    assert_equal "$(grep -o '[^ ]*pp' app.d | xargs realpath | sort -u)" \
      "$(grep -o '[^ ]*pp' plain.d | xargs realpath | sort -u)"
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
  printf '#include <unistd.h>\nstatic inline int look(void) { return access("a", F_OK) * 0; }\n' \
    >look.h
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
  printf '%s\n' '#include <mpi.h>' '#include <unistd.h>' \
    'static void start(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); }' \
    'int main(void) { start(); MPI_Finalize(); return access("a", F_OK) * 0; }' >main.c
  for DFTRACER_ROOT in "$VENV" "$PREFIX_IN_PLACE"; do
    quietly dft-cc --annotate mpicc.openmpi main.c -o app
    assert_equal "$(guarded_calls mpirun.openmpi -n 2 ./app)" 'main 2 start 2'
    assert_equal "$(guarded_calls --no-guard mpirun.openmpi -n 2 ./app)" 'main 2 start 2'
  done
}

@test "another program's names and signal handlers take nothing from main" {
  echo 'int initialize_region(int size) { return size; }' >other.c
  printf '%s\n' '#include <signal.h>' 'int main(void);' \
    'static void restart(int number) { (void)number; main(); }' \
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

@test "spans that longjmp leaves end where it lands, and need the guard, like a signal handler's" {
  touch Makefile
  printf '%s\n' '#include <setjmp.h>' $'#define TRY(landing) \\' \
    '  if (setjmp(landing) == 0)' >try.h
  cat >main.c <<'END'
#include <signal.h>
#include <unistd.h>
#include "try.h"
static jmp_buf landing;
static void fail(const char *path) { if (access(path, F_OK) != 0) longjmp(landing, 1); }
static void attempt(void) { fail("none"); sync(); }
static void recover(void) { (void)access("a", F_OK); }
static void handle(int number) { (void)access("b", number); }
static void serve(void) {
  volatile int round;
  for (round = 0; round < 20; round = round + 1) {
    TRY(landing) attempt();
    recover();
  }
}
int main(void) { signal(SIGUSR1, handle); raise(SIGUSR1); serve();
  TRY(landing) attempt(); return 0; }
END
  for compiler in 'gcc -O0' 'gcc -O2' 'clang -O2' 'g++ -O2'; do
    # shellcheck disable=SC2086
    quietly dft-cc --annotate $compiler -Wall -Wextra -Wpedantic -Wshadow main.c -o app
    assert_equal "$(guarded_calls ./app)" 'attempt 21 fail 21 handle 1 main 1 recover 20 serve 1'
    assert_equal "$(events traces |
      jq -cs 'map(select(.name == "recover").args.dft_depth) | unique')" '[3]'
    assert_equal "$(events traces | jq -s 'any(.args.dft_unended)')" false
  done
  assert_equal "$(guarded_calls --no-guard ./app)" 'main 1 recover 20'
}

@test "what runs before INIT or after FINI has spans under the guard, and costs other runs no I/O" {
  touch Makefile
  cat >global.cpp <<'END'
#include <stdlib.h>
#include <unistd.h>
static void early() { (void)access("early", F_OK); }
static void late() { (void)access("late", F_OK); }
static void handle() { (void)access("handle", F_OK); }
struct Log { Log() { early(); } ~Log() { late(); } } journal;
int main() { atexit(handle); return access("work", F_OK) * 0; }
END
  quietly dft-cc --annotate g++ global.cpp -o app
  assert_equal "$(guarded_calls ./app)" 'Log 1 early 1 handle 1 late 1 main 1 ~Log 1'
  assert_equal "$(guarded_calls --no-guard ./app)" 'main 1'
  assert_contains "$(zcat -f traces/*.pfw*)" '"name":"access"'

  sed -i -e '/journal/d' -e '1i #include <dftracer/dftracer.h>' -e '$d' global.cpp
  echo 'int main() { early(); DFTRACER_CPP_INIT(0, 0, 0); handle();' \
    'DFTRACER_CPP_FINI(); late(); }' >>global.cpp
  quietly dft-cc --annotate g++ global.cpp -o app
  assert_contains "$(guarded_calls ./app)" 'early 1 handle 1'
  assert_equal "$(guarded_calls --no-guard ./app)" 'handle 1 main 1'
  assert_contains "$(zcat -f traces/*.pfw*)" '"name":"access"'
}

@test "a function with a name of DFTracer's keeps apply out of its own program only" {
  touch Makefile
  mkdir tools
  echo 'int initialize_region(int size) { return size; }' >tools/region.c
  printf '#include <unistd.h>\nint main(void) { return access("a", F_OK) * 0; }\n' >main.c
  printf 'int initialize_region(int);\nint main(void) { return initialize_region(0); }\n' \
    >tools/mesh.c
  run -0 dft-annotate apply main.c
  run -1 dft-annotate apply
  assert_contains "$output" name-clash
  assert_equal "$(grep -rl DFTRACER .)" ./main.c
  assert_clean
}

@test "a replacement of malloc that calls through a pointer does not cost the program its spans" {
  touch Makefile
  cat >main.c <<'END'
#include <unistd.h>
void *__libc_malloc(size_t);
static void *take(size_t size) {
  char *block = __libc_malloc(size);
  for (size_t at = 0; block && at < size && at < 4096; ++at) block[at] = 0;
  return block;
}
void *(*allocate)(size_t) = take;
void *malloc(size_t size) { return allocate(size); }
static void *load(size_t size) { return access("a", F_OK) == 0 ? 0 : malloc(size); }
void *(*step)(size_t) = load;
int main(void) { for (int n = 0; n < 3; ++n) (void)access("b", F_OK); return step(1) == 0; }
END
  quietly dft-cc --annotate gcc main.c -o app
  assert_contains "$(guarded_calls ./app)" 'load 1 main 1 take '
  assert_equal "$(guarded_calls --no-guard ./app)" 'main 1'
}

@test "a detached thread has spans under the guard, and an optimised exit(0) adds no warning" {
  touch Makefile
  cat >main.c <<'END'
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
static int ends[2];
static void probe(void) { (void)access("a", F_OK); }
static void *work(void *unused) { probe(); close(ends[1]); return unused; }
int main(void) {
  pthread_t thread;
  char byte;
  if (pipe(ends) || pthread_create(&thread, 0, work, 0) || pthread_detach(thread) ||
      read(ends[0], &byte, 1)) return 1;
  exit(0);
}
END
  quietly dft-cc --annotate gcc -O3 -Wall -Wextra -pthread main.c -o app
  assert_contains "$(guarded_calls ./app)" 'main 1 probe 1'
}
