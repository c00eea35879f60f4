#!/usr/bin/env bats
# dft-probe run names whatever its traces do not count.
# shellcheck disable=SC2016 # The jobs' shells expand their own variables.
load run

setup_file() {
  export BIN=$BATS_FILE_TMPDIR
  build "$CURRENT" "$BIN/app"
}

assert_lower_bound() { assert_reports 0 'bytes are a lower bound' "$@"; }

@test "unseen-io: a mapped file is named" {
  cat >map.c <<'END'
#include <fcntl.h>
#include <sys/mman.h>
int main(void) {
  return *(char*)mmap(0, 1, PROT_READ, MAP_SHARED, open("map.c", O_RDONLY), 0) != '#';
}
END
  DFTRACER_ROOT=$CURRENT dft-cc cc map.c -o map
  probe run -- ./map
  assert_lower_bound 'warning[unseen-io]' "mmap: $(realpath map.c)"
  probe run -- "$BIN/app"
  refute_contains "$output" 'lower bound'
}

@test "untraced-program: a static program under --preload is named" {
  cc -static -DPLAIN "$FIXTURES/app.c" -o static
  for line in './static; cat data' 'cat data; exec ./static'; do
    probe run --preload --root "$CURRENT" -- sh -c "$line"
    assert_lower_bound 'warning[untraced-program]: 1 program' /static
  done
  probe run --preload --root "$CURRENT" -- ./static
  assert_reports 1 'error[static-link]' 'error[no-trace]'
}

@test "filtered-io: a setting that hides some I/O is named, also by the report" {
  mkdir elsewhere
  for setting in "DFTRACER_DATA_DIR=$PWD/elsewhere" DFTRACER_DISABLE_{IO,POSIX,STDIO}=1; do
    run env "$setting" dft-probe run --out "${setting%=*}" -- "$BIN/app"
    assert_lower_bound 'warning[filtered-io]'
    run dft-report "${setting%=*}"
    assert_contains "$output" "$setting"
  done
}

@test "killed: SIGTERM leaves a whole trace that says so, and SIGKILL a lost one" {
  probe run -- "$BIN/app" 'kill -TERM $PPID; sleep 0.2'
  assert_reports 143 '1 process, whole, 1 killed' 'warning[killed]' 'signal 15'
  probe run -- sh -c '"$0" "kill -KILL \$PPID"; true' "$BIN/app"
  assert_reports 1 'trace    FAIL' SIGKILL
}

@test "trace-unwritable: a limit on file size is named as the cause, and the program goes on" {
  probe run -- prlimit --fsize=100 "$BIN/app"
  assert_reports 1 'error[trace-unwritable]' 'File too large'
  refute_contains "$output" 'the command exited'
  assert_equal "$(cat data)" ab
}

@test "guard-bypassed: a program that the guard does not reach" {
  echo '#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char** argv) {
  unsetenv("LD_PRELOAD");
  return syscall(SYS_execve, argv[1], argv + 1, __environ);
}' >bare.c
  cc bare.c -o bare
  probe run -- ./bare "$BIN/app"
  assert_lower_bound 'warning[guard-bypassed]'
}

@test "--no-guard: DFTracer's own gaps are named" {
  cat >gaps.c <<'END'
#include <dftracer/dftracer.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
static void step(void) {
  DFTRACER_C_FUNCTION_START();
  DFTRACER_C_FUNCTION_END();
}
int main(int argc, char** argv) {
  DFTRACER_C_INIT(NULL, NULL, NULL);
  DFTRACER_C_FUNCTION_START();
  char way = argv[1][0];
  int file = way == 'e' ? open(argv[2], O_RDONLY) : openat(AT_FDCWD, argv[2], O_RDONLY);
  for (int count = 0; count < 5; ++count) {
    char byte;
    if (read(file, &byte, 1) != 1) return 1;
    if (way == 's') step();
  }
  if (way == 'e') exit(0);
  DFTRACER_C_FUNCTION_END();
  DFTRACER_C_FINI();
  return 0;
}
END
  DFTRACER_ROOT=$CURRENT dft-cc cc gaps.c -o gaps
  probe run --no-guard -- ./gaps steps "$PWD/gaps.c"
  assert_lower_bound 'warning[no-io-events]' 'openat(AT_FDCWD, ...)'
  probe run --no-guard -- ./gaps quiet "$PWD/gaps.c"
  assert_reports 1 'error[no-trace]' 'fewer than three events' 'help: leave out --no-guard'
  probe run --no-guard -- ./gaps exit "$PWD/gaps.c"
  assert_lower_bound 'warning[no-application-events]' 'open when a process exits'
  for way in steps quiet exit; do
    probe run -- ./gaps "$way" "$PWD/gaps.c"
    assert_clean
  done
}

@test "a program's own deflate and crc32 are not taken for zlib's" {
  printf '#include <stdlib.h>\nint deflate(void) { abort(); }\nint crc32(void) { abort(); }\n' \
    >own.c
  for root in "$CURRENT" "$PREFIX_IN_PLACE"; do
    build "$root" app own.c -rdynamic
    assert_contains "$(nm -D --defined-only app)" deflate
    probe run --out "${root##*/}" -- ./app
    assert_clean
    gzip -t "${root##*/}"/*.pfw.gz
  done
}
