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
  assert_equal "$(jq -c '[.format, .ok, .kind, .resolves_with_empty_environment, .calls]' \
    out.json)" \
    '["dft-probe/binary",true,"program",true,{"init":true,"fini":true,"annotations":true}]'
  assert_equal "$(jq -r .core out.json)" "$(echo "$CURRENT"/dftracer.libs/libdftracer_core-*)"
  [[ ! -e ran ]]
}

@test "cannot-audit: a loader that is not glibc's is not asked, for root or for a user" {
  # Root never uses a program's own loader, so this also runs as nobody, who must be able to reach
  # the folder.
  public=$(mktemp -d -p /tmp)
  chmod 777 "$public"
  cp "$(command -v dft-probe)" "$public"
  as_user=(env)
  [ "$(id -u)" != 0 ] || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
  echo '#include <stdio.h>
    int main(void) { return fopen("'"$public"'/ran", "w") == NULL; }' >mark.c
  musl-gcc mark.c -o "$public/musl"
  cc mark.c -o "$public/scripted" "-Wl,--dynamic-linker=$public/ld-fake.so"
  script "$public/ld-fake.so" "touch '$public/ran'"
  for program in musl scripted; do
    probe binary "$public/$program"
    assert_reports 1 'error[cannot-audit]' 'load     skipped'
    run "${as_user[@]}" "$public/dft-probe" binary "$public/$program"
    assert_reports 1 'error[cannot-audit]'
    [[ ! -e $public/ran ]]
  done
  # The mark does show a run.
  "${as_user[@]}" env LD_TRACE_LOADED_OBJECTS=1 "$public/musl"
  [[ -e $public/ran ]]
  rm -r "$public"
}

@test "cannot-audit: an audit module, which glibc's loader runs even when it only lists" {
  library "$PWD/libaudit.so" '#include <stdio.h>
    unsigned la_version(unsigned version) { fopen("'"$PWD"'/ran", "w"); return version; }'
  for flag in --audit --depaudit; do
    build "$CURRENT" app "-Wl,$flag,$PWD/libaudit.so"
    probe binary app
    assert_reports 1 'error[cannot-audit]' "$PWD/libaudit.so"
    [[ ! -e ran ]]
  done
  assert_fixed_by_building "$CURRENT" app
}

@test "missing-symbol names what ldd -r names, though the loader binds nothing" {
  library lib/libpart.so 'int lost(void) { return 0; }'
  echo 'int lost(void), optional(void) __attribute__((weak));
    int use(void) { return lost() + optional(); }' >use.c
  build "$CURRENT" app use.c -Llib -lpart "-Wl,-rpath,$PWD/lib"
  probe binary app
  assert_clean
  library lib/libpart.so 'int kept;'
  assert_equal "$(ldd -r app | grep -o 'undefined symbol: [a-z]*')" 'undefined symbol: lost'
  # To bind, glibc 2.28 would call the program's IFUNC resolvers.
  run strace -f -v -o calls -e trace=execve dft-probe binary app
  assert_reports 1 'error[missing-symbol]' 'lost, needed by app'
  refute_contains "$output" optional
  assert_contains "$(<calls)" LD_TRACE_LOADED_OBJECTS
  refute_contains "$(<calls)" LD_WARN
}

@test "relative-rpath: each spelling that leads to the working directory, and no other" {
  library lib/libpart.so 'int part;'
  for folder in . sub "\$ORIGINAL"; do library "elsewhere/$folder/libpart.so" 'int other;'; done
  while IFS='|' read -r tags rpath evidence; do
    build "$CURRENT" app -Wl,--no-as-needed -Llib -lpart \
      "-Wl,--$tags-new-dtags,-rpath,$rpath:$PWD/lib"
    probe binary app
    picked=$(env -C elsewhere ldd ../app | awk '$1 == "libpart.so" { print $3 }')
    if [ -n "$evidence" ]; then
      refute_contains "$picked" "$PWD/lib"
      assert_reports 0 'warning[relative-rpath]: app can' "$evidence"
    else
      assert_equal "$picked" "$PWD/lib/libpart.so"
      assert_clean
    fi
  done <<'END'
enable||RUNPATH has an empty entry: [
disable||RPATH has an empty entry: [
enable|/absent:|::/
enable|.|RUNPATH has relative entries: .
disable|/absent:sub|RPATH has relative entries: sub
enable|$ORIGINAL|relative entries: $ORIGINAL
enable|$ORIGIN:$ORIGIN/../absent:${ORIGIN}/absent|
END
}

@test "relative-rpath: a last empty entry, a library's, a relative name, and DFTracer's own" {
  library lib/libpart.so 'int part;' -Wl,-rpath,/absent:
  build "$CURRENT" app -Wl,--no-as-needed -Llib -lpart "-Wl,-rpath,$PWD/lib"
  probe binary app
  assert_reports 0 "warning[relative-rpath]: $PWD/lib/libpart.so" '[/absent:]'
  echo 'int plain;' | cc -shared -fPIC -x c - -o lib/libplain.so
  build "$CURRENT" app -Wl,--no-as-needed lib/libplain.so
  probe binary app
  assert_contains "$output" 'by a relative path: lib/libplain.so'
  # DFTracer's own CMake project gives the core such entries.
  cp -a "$PREFIX_IN_PLACE" by-hand
  patchelf --set-rpath "$PWD/by-hand/lib:../lib" by-hand/lib/libdftracer_core.so.*
  assert_fixed_by_building "$PWD/by-hand" app
  assert_reports 0 'note[relative-rpath]' ../lib
}

@test "the kit's own programs have no empty or relative rpath entry, built or installed" {
  cmake --install "$DFT_BUILD" --prefix installed
  for program in {"$DFT_BUILD",installed}/bin/dft-{probe,annotate,report}; do
    rpath=$(patchelf --print-rpath "$program")
    [[ $rpath =~ ^(/[^:]*(:/[^:]*)*)?$ ]] || fail "$program has the rpath $rpath"
  done
}

@test "a tool that wraps PMPI or HDF5 is not a second library, linked or preloaded" {
  library lib/libtool.so 'int PMPI_Init(int *count, char ***words) { return 0; }'
  echo 'int PMPI_Init(void) { return 0; } int PMPI_Get_version(void) { return 0; }' |
    mpicc.openmpi -shared -fPIC -x c - -Wl,--no-as-needed -o lib/libeverything.so
  library lib/libhdf5.so 'int H5open(void) { return 0; }'
  library lib/libh5tool.so 'int H5open(void) { return 0; }' -Wl,--no-as-needed -Llib -lhdf5 \
    "-Wl,-rpath,$PWD/lib"
  tools=('-Wl,--no-as-needed' -Llib -ltool -leverything -lh5tool "-Wl,-rpath,$PWD/lib")
  COMPILER=mpicc.openmpi assert_fixed_by_building "$PREFIX_IN_PLACE" app -DWITH_MPI "${tools[@]}"
  COMPILER=mpicc.mpich build "$CURRENT" app -DWITH_MPI
  LD_PRELOAD=$PWD/lib/libtool.so probe binary app
  assert_clean
  # A tool that was built for another MPI does bring a second one.
  LD_PRELOAD=$PWD/lib/libeverything.so probe binary app
  assert_reports 1 'error[two-mpi-libraries]' '(app -> libmpich.so' 'libeverything.so -> libmpi.so'
}

@test "not-linked and dftracer-dropped" {
  cc -DPLAIN "$FIXTURES/app.c" -o app
  probe binary app
  assert_reports 1 'error[not-linked]' 'needs  libc.so.6'
  folder=$WHEELS/2.0.3/dftracer/lib
  cc -DPLAIN "$FIXTURES/app.c" -o app -Wl,--as-needed "-L$folder" "-Wl,-rpath,$folder" \
    -ldftracer_core
  probe binary app
  assert_reports 1 'error[dftracer-dropped]' "rpath  $folder"
  assert_fixed_by_building "$WHEELS/2.0.3" app -DPLAIN -Wl,--as-needed
  assert_contains "$output" 'note[link-only]'
}

@test "init-missing and fini-missing" {
  build "$CURRENT" app -DNO_INIT
  probe binary app
  assert_reports 0 'warning[init-missing]'
  build_unsafe "$CURRENT" app -DNO_FINI
  probe binary app
  assert_reports 0 'warning[fini-missing]' 'INIT, annotations'
  assert_fixed_by_building "$CURRENT" app -DNO_FINI
}

@test "a shared library needs no INIT, but must be linked, and its annotations are the program's" {
  read -ra cflags <<<"$(dft-config --root "$CURRENT" --cflags)"
  cc "${cflags[@]}" -DNO_INIT -DNO_FINI -Dmain=work -shared -fPIC "$FIXTURES/app.c" -o libwork.so
  probe binary libwork.so
  assert_reports 1 'error[not-linked]' 'calls DFTracer, but'
  assert_fixed_by_building "$CURRENT" libwork.so -DNO_INIT -DNO_FINI -Dmain=work -shared -fPIC
  echo 'int work(int, char **); int main(int n, char **v) { return work(n, v); }' |
    cc -x c - -o app -L. -lwork "-Wl,-rpath,\$ORIGIN"
  mkdir bin && ln -s ../app bin/app
  probe binary bin/app
  assert_reports 0 'warning[init-missing]' 'load     ok'
}

@test "name-clash: in the program, hidden, or in a library; a static function is no clash" {
  echo 'void finalize(void) {}' >own.c
  for flags in -O0 -fvisibility=hidden '-fvisibility=hidden -fuse-ld=lld' \
    '-fvisibility=hidden -fuse-ld=gold'; do
    read -ra words <<<"$flags"
    build_unsafe "$CURRENT" app own.c "${words[@]}"
    probe binary app
    assert_reports 1 'error[name-clash]' 'app defines finalize'
    assert_fixed_by_building "$CURRENT" app own.c "${words[@]}"
  done
  library "$PWD/libown.so" 'void mark_used(void) {}'
  build_unsafe "$CURRENT" app -Wl,--no-as-needed "$PWD/libown.so" "-Wl,-rpath,$PWD"
  probe binary app
  assert_reports 1 'error[name-clash]' 'libown.so defines mark_used'
  echo 'static void finalize(void) {} void (*keep)(void) = finalize;' >own.c
  build_unsafe "$CURRENT" app own.c -DNO_FINI
  probe binary app
  assert_reports 0 'warning[fini-missing]'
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
  assert_reports 1 'error[missing-library]' 'app -> libdftracer_core.so.4.3.0 -> libbrahma.so.1' \
    'dft-config --libs'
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
  assert_reports 1 'error[two-dftracer-cores]' "$WHEELS/2.0.3/" "$CURRENT/" \
    'libpart.so -> libdftracer_core-'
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
