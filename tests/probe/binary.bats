#!/usr/bin/env bats
# dft-probe binary. Each fault is made, seen, fixed as the help says, and seen to pass.
load probe

assert_fixed_by_building() {
  build "$@"
  probe binary "$2"
  assert_clean
}

@test "it names the core and the calls, and runs none of the file's code" {
  echo '#include <stdio.h>
    __attribute__((constructor)) static void mark(void) { fopen("/'"$PWD"'/ran", "w"); }' >mark.c
  build "$CURRENT" app mark.c -s
  dft-probe binary app --json >out.json
  assert_equal "$(jq -c '[.format, .ok, .kind, .resolves_with_empty_environment, .calls]' out.json)" \
    '["dft-probe/binary",true,"program",true,{"init":true,"fini":true,"annotations":true}]'
  assert_equal "$(jq -r .core out.json)" "$(echo "$CURRENT"/dftracer.libs/libdftracer_core-*)"
  script ld-fake.so "touch '$PWD/ran'"
  patchelf --set-interpreter "$PWD/ld-fake.so" app
  probe binary app
  [[ ! -e ran ]]
}

@test "not-linked and dftracer-dropped" {
  cc -DPLAIN "$FIXTURES/app.c" -o app
  probe binary app
  assert_reports 1 'error[not-linked]' 'needs  libc.so.6'
  folder=$WHEELS/2.0.3/dftracer/lib
  cc -DPLAIN "$FIXTURES/app.c" -o app -Wl,--as-needed "-L$folder" "-Wl,-rpath,$folder" -ldftracer_core
  probe binary app
  assert_reports 1 'error[dftracer-dropped]' "rpath  $folder"
  assert_fixed_by_building "$WHEELS/2.0.3" app -DPLAIN -Wl,--as-needed
  assert_contains "$output" 'note[link-only]'
}

@test "init-missing and fini-missing" {
  build "$CURRENT" app -DNO_INIT
  probe binary app
  assert_reports 1 'error[init-missing]' 'calls    FAIL'
  build "$CURRENT" app -DNO_FINI
  probe binary app
  assert_reports 1 'error[fini-missing]' 'INIT, annotations'
  assert_fixed_by_building "$CURRENT" app
}

@test "a shared library needs no INIT, but must be linked, and its annotations count for the program" {
  read -ra cflags <<<"$(dft-config --root "$CURRENT" --cflags)"
  cc "${cflags[@]}" -DNO_INIT -DNO_FINI -Dmain=work -shared -fPIC "$FIXTURES/app.c" -o libwork.so
  probe binary libwork.so
  assert_reports 1 'error[not-linked]' 'calls DFTracer, but'
  assert_fixed_by_building "$CURRENT" libwork.so -DNO_INIT -DNO_FINI -Dmain=work -shared -fPIC
  echo 'int work(int, char **); int main(int n, char **v) { return work(n, v); }' |
    cc -x c - -o app -L. -lwork "-Wl,-rpath,\$ORIGIN"
  mkdir bin && ln -s ../app bin/app
  probe binary bin/app
  assert_reports 1 'error[init-missing]' 'load     ok'
}

@test "name-clash: in the program, hidden, or in a library; a static function is no clash" {
  echo 'void finalize(void) {}' >own.c
  for flags in -O0 -fvisibility=hidden '-fvisibility=hidden -fuse-ld=lld' '-fvisibility=hidden -fuse-ld=gold'; do
    read -ra words <<<"$flags"
    build "$CURRENT" app own.c "${words[@]}"
    probe binary app
    assert_reports 1 'error[name-clash]' 'app defines finalize'
  done
  library "$PWD/libown.so" 'void mark_used(void) {}'
  build "$CURRENT" app -Wl,--no-as-needed "$PWD/libown.so" "-Wl,-rpath,$PWD"
  probe binary app
  assert_reports 1 'error[name-clash]' 'libown.so defines mark_used'
  echo 'static void finalize(void) {} void (*keep)(void) = finalize;' >own.c
  build "$CURRENT" app own.c -DNO_FINI
  probe binary app
  assert_reports 1 'error[fini-missing]'
  assert_fixed_by_building "$CURRENT" app own.c
}

@test "stale-install: the venv is gone, or was upgraded" {
  copy_install "$WHEELS/2.1.0" site
  build site app
  rm -r site
  probe binary app
  assert_reports 1 'error[stale-install]' 'is gone' "$PWD/site/dftracer.libs does not exist"
  copy_install "$CURRENT" site
  probe binary app
  assert_reports 1 'error[stale-install]' 'replaced by another release' '.so.4.2.0' '.so.4.3.0'
  assert_fixed_by_building site app
}

@test "missing-library: a moved prefix, even from the folder where its relative rpath works" {
  cc -I"$PREFIX_MOVED/include" -include stddef.h "$FIXTURES/app.c" -o app -fuse-ld=gold \
    -L"$PREFIX_MOVED/lib" -Wl,-rpath,"$PREFIX_MOVED/lib" -ldftracer_core
  run env -C "$PREFIX_MOVED/lib" dft-probe binary "$PWD/app"
  assert_reports 1 'error[missing-library]' 'app -> libdftracer_core.so.4.3.0 -> libbrahma.so.1' 'dft-config --libs'
  LD_LIBRARY_PATH=$PREFIX_MOVED/lib probe binary app
  assert_reports 0 'warning[needs-library-path]' 'only with this LD_LIBRARY_PATH'
  assert_fixed_by_building "$PREFIX_MOVED" app
}

@test "two-mpi-libraries and two-dftracer-cores" {
  COMPILER=mpicc.mpich build "$PREFIX_IN_PLACE" app -DWITH_MPI
  probe binary app
  assert_reports 1 'error[two-mpi-libraries]' 'app -> libmpich.so'
  COMPILER=mpicc.openmpi assert_fixed_by_building "$PREFIX_IN_PLACE" app -DWITH_MPI
  part=('-Wl,--no-as-needed' "$PWD/libpart.so")
  build "$WHEELS/2.0.3" libpart.so -DPLAIN -shared -fPIC
  build "$CURRENT" app "${part[@]}"
  probe binary app
  assert_reports 1 'error[two-dftracer-cores]' "$WHEELS/2.0.3/" "$CURRENT/" 'libpart.so -> libdftracer_core-'
  build "$CURRENT" libpart.so -DPLAIN -shared -fPIC
  assert_fixed_by_building "$CURRENT" app "${part[@]}"
}

@test "static-link, wrong-architecture and load-failed" {
  for flag in -static -static-pie; do
    cc -DPLAIN "$flag" "$FIXTURES/app.c" -o app
    probe binary app
    assert_reports 1 'error[static-link]'
  done
  assert_fixed_by_building "$CURRENT" app
  cp app built && ln -s built foreign && make_foreign foreign
  probe binary foreign
  assert_reports 1 'error[wrong-architecture]' 'IBM Z'
  patchelf --set-interpreter /absent/ld.so app
  probe binary app
  assert_reports 1 'error[load-failed]' /absent/ld.so
  assert_fixed_by_building "$CURRENT" app
}

@test "what is not a whole binary is refused with status 2" {
  build "$CURRENT" app
  echo text >text && : >empty && mkfifo pipe && script wrapper :
  mkdir .libs && cp app .libs/wrapper
  cc -c -DPLAIN "$FIXTURES/app.c" -o app.o
  head -c 20 app >header && head -c 5000 app >half && head -c -1 app >almost
  while IFS='|' read -r file name text; do
    probe binary "$file"
    assert_reports 2 "error[$name]" "$text"
  done <<'END'
absent|unreadable-file|No such file
.|unreadable-file|it is a folder
pipe|unreadable-file|not a regular file
text|not-a-binary|does not start as an ELF file
empty|not-a-binary|it is empty
app.o|not-a-binary|object file
wrapper|not-a-binary|name .libs/wrapper
header|cut-binary|header is incomplete
half|cut-binary|it has 5000 bytes
almost|cut-binary|its headers describe
END
  probe binary .libs/wrapper
  assert_clean
}
