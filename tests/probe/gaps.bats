#!/usr/bin/env bats
# Sound programs that DFTracer crashes, or of which it records too little.
load probe

# link_plainly OUTPUT [ARGUMENT]...: without dft-cc, which hides zlib's names.
link_plainly() {
  local flags
  read -ra flags < <(dft-config --root "$CURRENT" --cflags --libs | tr '\n' ' ' && echo)
  cc "$FIXTURES/app.c" -o "$@" "${flags[@]}"
}

@test "zlib-clash: binary names the functions, and run does without compression" {
  printf '#include <stdlib.h>\nint deflate(void) { abort(); }\nint crc32(void) { abort(); }\n' >own.c
  link_plainly app own.c
  probe binary app
  assert_reports 0 'warning[zlib-clash]' 'app exports crc32, deflate' 'help: export DFTRACER_TRACE_COMPRESSION=0'
  probe run --out plain -- ./app
  assert_clean
  assert_reports 0 'note[zlib-clash]' '1 process, whole; 5 events: 1 application, 4 I/O'
  grep -q '"name":"save"' plain/*.pfw
  DFTRACER_TRACE_COMPRESSION=1 probe run -- ./app
  assert_reports 134 'warning[zlib-clash]' 'likely cause: DFTracer would compress'
  link_plainly app own.c -fvisibility=hidden
  probe binary app
  assert_clean
}

@test "zlib-clash: a library's function counts, and a whole zlib does not" {
  library libown.so 'int crc32(void) { return 0; }'
  link_plainly app -Wl,--no-as-needed "$PWD/libown.so" "-Wl,-rpath,$PWD"
  probe binary app
  assert_reports 0 'warning[zlib-clash]' 'libown.so exports crc32'
  link_plainly app -Wl,-u,deflate -l:libz.a
  assert_contains "$(nm -D --defined-only app)" deflateInit2_
  probe run --out out -- ./app
  assert_clean
  gzip -t out/*.pfw.gz
}

@test "openat(AT_FDCWD) and exit() are named, and no setting that run made is advised" {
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
  probe run -- ./gaps steps "$PWD/gaps.c"
  assert_reports 0 'warning[no-io-events]' 'openat(AT_FDCWD, ...)' 'note[unseen-files]: gaps calls openat()'
  refute_contains "$output" DFTRACER_
  probe run -- ./gaps quiet "$PWD/gaps.c"
  assert_reports 1 'error[no-trace]' 'fewer than three events' 'openat(AT_FDCWD, ...)' 'when exit() is called'
  refute_contains "$output" DFTRACER_
  probe run -- ./gaps exit "$PWD/gaps.c"
  assert_reports 0 'warning[no-application-events]' 'when exit() is called' 'dft-cc --annotate' 'dft-annotate apply'
  refute_contains "$output" --source
  probe binary gaps
  assert_reports 0 'note[unseen-files]'
}

@test "garbled-call: execl is named before the job starts; and a failed command is the first thing to mend" {
  printf '%s\n' '#include <unistd.h>' 'int main(int argc, char** argv) { return argc > 1 ? execl(argv[1], argv[1], (char*)0) : 3; }' >starter.c
  DFTRACER_ROOT=$CURRENT dft-cc cc starter.c -o starter
  probe binary starter
  assert_reports 0 'warning[garbled-call]: starter calls execl()'
  probe run -- ./starter
  assert_reports 3 'warning[garbled-call]' 'help: the command failed, perhaps before it did any I/O'
  DFTRACER_ROOT=$CURRENT dft-cc --annotate cc starter.c -o starter
  probe binary starter
  refute_contains "$output" garbled-call
}
