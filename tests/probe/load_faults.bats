#!/usr/bin/env bats
# Faults of loading and running. Each test makes the fault, sees its name and evidence, applies the
# fix and sees a pass.
load probe

check_c() { probe --lang c "$@"; }

@test "missing-library shows the chain and where the loader looked, whichever linker is used" {
  copy_install "$CURRENT" site
  mkdir elsewhere
  mv site/dftracer.libs/libyaml-cpp-* elsewhere
  for linker in bfd gold; do
    LDFLAGS=-fuse-ld=$linker check_c --root site
    assert_reports 1 'error[missing-library]' '.so.4.3.0 -> libyaml-cpp-' \
      "looked in $PWD/site/dftracer.libs (" '(cache)'
    refute_contains "$output" glibc-hwcaps
  done
  LD_LIBRARY_PATH=$PWD/elsewhere check_c --root site
  assert_reports 0 'trace    ok'
}

@test "missing-library: the rpath was switched off" {
  DFTRACER_RPATH=no check_c --root "$CURRENT"
  assert_reports 1 'error[missing-library]' "add $CURRENT/dftracer.libs to LD_LIBRARY_PATH"
  DFTRACER_RPATH=no LD_LIBRARY_PATH=$CURRENT/dftracer.libs check_c --root "$CURRENT"
  assert_reports 0 'trace    ok'
}

@test "needs-library-path, whose flags then work without the variable" {
  copy_install "$CURRENT" site
  mkdir elsewhere
  mv site/dftracer.libs/libyaml-cpp-* elsewhere
  LD_LIBRARY_PATH=$PWD/elsewhere check_c --root site
  assert_reports 0 'warning[needs-library-path]' "$PWD/elsewhere/libyaml-cpp-"
  LDFLAGS=$(help_after 'link with ') check_c --root site
  assert_clean
}

@test "library-too-old: a libstdc++ in LD_LIBRARY_PATH" {
  echo 'GLIBCXX_3.4 { global: *; };' >versions
  library old/libstdc++.so.6 'int old;' -Wl,--version-script=versions
  LD_LIBRARY_PATH=$PWD/old check_c --root "$CURRENT"
  assert_reports 1 'error[library-too-old]' 'libstdc++.so.6 is too old' 'GLIBCXX_3.4.' \
    "picked $PWD/old/libstdc++.so.6 (through LD_LIBRARY_PATH)" \
    "take $PWD/old out of LD_LIBRARY_PATH"
  check_c --root "$CURRENT"
  assert_clean
}

@test "library-too-old: a core from a system with a newer glibc" {
  copy_install "$CURRENT" site
  LC_ALL=C sed -i 's/GLIBC_2\.1[47]/GLIBC_2.99/' site/dftracer.libs/libdftracer_core-*
  check_c --root site
  assert_reports 1 'error[library-too-old]' 'libc.so.6 is too old' 'needs GLIBC_2.99' \
    "(the system's copy)"
  check_c --root "$CURRENT"
  assert_clean
}

@test "missing-symbol: another release's brahma in LD_LIBRARY_PATH" {
  library other/libbrahma.so.1 'int other;'
  LD_LIBRARY_PATH=$PWD/other check_c --root "$PREFIX_IN_PLACE"
  assert_reports 1 'error[missing-symbol]' brahma "loads $PWD/other/libbrahma.so.1"
  check_c --root "$PREFIX_IN_PLACE"
  assert_clean
}

@test "mixed-installs: another core in LD_LIBRARY_PATH" {
  LD_LIBRARY_PATH=$PREFIX_MOVED/lib check_c --root "$PREFIX_IN_PLACE"
  assert_reports 1 'error[mixed-installs]' "would load  $PREFIX_MOVED/lib/libdftracer_core"
  LD_LIBRARY_PATH=$PREFIX_MOVED/lib check_c --root "$PREFIX_MOVED"
  assert_clean
}

@test "two-mpi-libraries" {
  check_c --root "$PREFIX_IN_PLACE" --cc mpicc.mpich
  assert_reports 1 'error[two-mpi-libraries]' '(probe -> libmpich.so' \
    '-> libdftracer_core.so.4.3.0 -> libmpi.so'
  check_c --root "$PREFIX_IN_PLACE" --cc mpicc.openmpi
  assert_clean
}

@test "two-hdf5-libraries" {
  copy_install "$CURRENT" site
  library site/dftracer.libs/libhdf5.so.310 'int H5open(void) { return 0; }'
  library other/libhdf5.so.103 'int H5open(void) { return 0; }'
  own_copy site/dftracer.libs/libdftracer_core-*
  patchelf --add-needed libhdf5.so.310 site/dftracer.libs/libdftracer_core-*
  LIBS="$PWD/other/libhdf5.so.103 -Wl,-rpath,$PWD/other" check_c --root site
  assert_reports 1 'error[two-hdf5-libraries]' '(probe -> libhdf5.so.103)' \
    '.so.4.3.0 -> libhdf5.so.310)'
  LIBS=$PWD/site/dftracer.libs/libhdf5.so.310 check_c --root site
  assert_clean
}

@test "two-brahma-libraries: the usual advice to link brahma" {
  folder=$CURRENT/dftracer/lib64
  LIBS="-L$folder -Wl,-rpath,$folder -lcpp-logger -lbrahma" check_c --root "$CURRENT"
  assert_reports 1 'error[two-brahma-libraries]' "$folder/libbrahma.so" 'dftracer.libs/libbrahma-'
  check_c --root "$CURRENT"
  assert_clean
}

@test "other-interceptor: preloaded under any name, or linked as Darshan" {
  library lib/libspy.so '#include <sys/syscall.h>
    long syscall(long, ...);
    long write(int file, const void *data, long size) {
      return syscall(SYS_write, file, data, size);
    }'
  LD_PRELOAD=$PWD/lib/libspy.so check_c --root "$CURRENT"
  assert_reports 0 'warning[other-interceptor]: libspy.so'
  library lib/libdarshan.so 'int darshan;'
  LIBS="-Llib -Wl,-rpath,$PWD/lib -ldarshan" check_c --root "$CURRENT"
  assert_reports 0 'warning[other-interceptor]' 'probe -> libdarshan.so'
  library lib/libharmless.so 'int harmless;'
  LD_PRELOAD=$PWD/lib/libharmless.so check_c --root "$CURRENT"
  assert_clean
}

@test "run-failed" {
  library lib/libcrash.so '#include <stdlib.h>
    __attribute__((constructor)) static void crash(void) {
      if (getenv("DFTRACER_ENABLE")) abort();
    }'
  LD_PRELOAD=$PWD/lib/libcrash.so check_c --root "$CURRENT"
  assert_reports 1 'error[run-failed]' 'killed by signal 6' 'load     ok'
  check_c --root "$CURRENT"
  assert_clean
}

@test "harmful-setting: the check itself is not misled, and the printed fix silences it" {
  export DFTRACER_ENABLE=true DFTRACER_INIT=PRELOAD DFTRACER_LOG_FILE=absent/trace \
    DFTRACER_DATA_DIR=/absent \
    DFTRACER_INC_METADATA=0 DFTRACER_ENABLE_AGGREGATION=1 DFTRACER_DISABLE_IO=1 \
    DFTRACER_DISABLE_POSIX=1 DFTRACER_CONFIGURATION=absent.yaml
  check_c --root "$CURRENT"
  assert_reports 0 'trace    ok' \
    'warning[harmful-setting]: DFTRACER_ENABLE=true switches tracing off'
  assert_equal "$(grep -c '^warning\[harmful-setting]' <<<"$output")" 9
  eval "$(sed -n 's/^  help: //p' <<<"$output")"
  check_c --root "$CURRENT"
  assert_clean
}

@test "launcher-mismatch" {
  check_c --root "$CURRENT" --cc mpicc.openmpi --launcher 'mpirun.mpich -n 2'
  assert_reports 1 'error[launcher-mismatch]' 'rank 0 of 1'
  check_c --root "$CURRENT" --cc mpicc.mpich --launcher 'mpirun.mpich -n 2'
  assert_clean
}

@test "mpi-compiler-needed, command-not-found and launch-failed" {
  check_c --root "$CURRENT" --cc cc --launcher 'mpirun.mpich -n 2'
  assert_reports 1 'error[mpi-compiler-needed]' 'mpi.h' '--cc mpicc'
  check_c --root "$CURRENT" --cc mpicc.mpich --launcher 'no-such-run -n 2'
  assert_reports 1 'error[command-not-found]: no-such-run'
  # Nodes that see only the folder "shared".
  # shellcheck disable=SC2016
  script launch 'case $1 in */shared/*) exec mpirun.mpich -n 2 "$@" ;; esac
    echo "node7: $1: not found" >&2; exit 1'
  check_c --root "$CURRENT" --cc mpicc.mpich --launcher ./launch
  assert_reports 1 'error[launch-failed]' "node7: $PWD/dft-probe-" \
    "cannot see $PWD, name a shared folder"
  mkdir shared
  check_c --root "$CURRENT" --cc mpicc.mpich --launcher ./launch --work-dir shared
  assert_clean
  assert_no_stray_files
}

@test "missing-ranks and events-missing: a launcher that changes one rank's settings" {
  launcher='mpirun.mpich -n 2 ./rank'
  # shellcheck disable=SC2016
  script rank '[ "$PMI_RANK" = 0 ] || export "$SETTING"; exec "$@"'
  SETTING=DFTRACER_ENABLE=0 check_c --root "$CURRENT" --cc mpicc.mpich --launcher "$launcher"
  assert_reports 1 'error[missing-ranks]' 'ranks not seen: 1' 'run      ok'
  SETTING=DFTRACER_INC_METADATA=0 check_c --root "$CURRENT" --cc mpicc.mpich --launcher "$launcher"
  assert_reports 1 'error[events-missing]' 'rank 1: the event dft_probe_write has no comp tag'
  SETTING=DFTRACER_DISABLE_POSIX=1 check_c --root "$WHEELS/2.0.3" --cc mpicc.mpich \
    --launcher "$launcher"
  assert_reports 1 'error[events-missing]' 'rank 1: no POSIX event'
  SETTING=OTHER=1 check_c --root "$CURRENT" --cc mpicc.mpich --launcher "$launcher"
  assert_clean
}
