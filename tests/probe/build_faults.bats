#!/usr/bin/env bats
# Faults up to the link. Each test makes the fault, sees its name and evidence, applies the fix and
# sees a pass.
load probe

check_c() { probe --lang c "$@"; }

@test "compiler-missing" {
  CC=no-such-cc check_c --root "$CURRENT"
  assert_reports 1 'error[compiler-missing]' 'no-such-cc could not be started' \
    'link     skipped  include failed'
  CC=no-such-cc check_c --root "$CURRENT" --cc gcc
  assert_clean
}

@test "compiler-missing is only a warning for a C++ compiler that nobody asked for" {
  mkdir bin
  for tool in cc as ld sed mkdir ln readlink; do ln -s "$(command -v "$tool")" bin; done
  run env PATH="$PWD/bin" "$DFT_BUILD/bin/dft-probe" --root "$CURRENT"
  assert_reports 0 'warning[compiler-missing]: C++ was not checked' 'trace    ok       C:'
  run env PATH="$PWD/bin" "$DFT_BUILD/bin/dft-probe" --root "$CURRENT" --lang c
  assert_clean
}

@test "compile-failed and link-failed show the command and its output" {
  CFLAGS=-fno-such-flag check_c --root "$CURRENT"
  assert_reports 1 'error[compile-failed]' '$ cc -fno-such-flag' 'unrecognized command-line option'
  LIBS=-lnothing check_c --root "$CURRENT"
  assert_reports 1 'error[link-failed]' 'include  ok' 'cannot find -lnothing'
  library libnothing.so ''
  LIBS="-lnothing -L$PWD -Wl,-rpath,$PWD" check_c --root "$CURRENT"
  assert_clean
  probe --root "$CURRENT" --lang c++ --cxx gcc
  assert_reports 1 'error[link-failed]' 'this is a C compiler'
  check_c --root "$CURRENT" --cc true
  assert_reports 1 'error[link-failed]' 'made no program'
}

@test "header-missing, in gcc's words and in clang's" {
  copy_install "$CURRENT" site
  header=dftracer/core/common/constants.h
  mv "site/dftracer/include/$header" .
  for compiler in gcc clang; do
    CPPFLAGS=-DDFTRACER_KIT_FULL_API check_c --root site --cc "$compiler"
    assert_reports 1 'error[header-missing]' "needs $header"
  done
  mv constants.h "site/dftracer/include/$header"
  check_c --root site
  assert_clean
}

@test "header-shadowed" {
  old=$WHEELS/2.0.3/dftracer/include
  CPPFLAGS=-I$old check_c --root "$CURRENT"
  assert_reports 1 'error[header-shadowed]' "takes    $old/dftracer/dftracer.h" "take $old out"
  CPPFLAGS=-I$old check_c --root "$WHEELS/2.0.3"
  assert_clean
}

@test "mixed-installs: a new header over an old library" {
  copy_install "$WHEELS/2.0.3" site
  rm -r site/dftracer/include
  copy_install "$CURRENT/dftracer/include" site/dftracer/include
  CPPFLAGS=-I$PWD/site/dftracer/include check_c --root site
  assert_reports 1 'error[mixed-installs]' 'dftracer.h calls' 'lacks it'
  rm -r site
  copy_install "$WHEELS/2.0.3" site
  check_c --root site
  assert_clean
}

@test "library-missing" {
  copy_install "$CURRENT" site
  mv site/dftracer/lib64 .
  check_c --root site
  assert_reports 1 'error[library-missing]' "$PWD/site/dftracer"
  mv lib64 site/dftracer
  check_c --root site
  assert_clean
}

@test "damaged-library: the core or a dependency, cut anywhere, under each linker" {
  copy_install "$CURRENT" site
  for case in 'libdftracer_core- 0 bfd' 'libdftracer_core- 300000 bfd' 'libbrahma- 40 bfd' \
    'libbrahma- 0 lld' 'libgotcha- 9000 gold' 'libbrahma- 50000 bfd'; do
    read -r name size linker <<<"$case"
    file=$(echo "$PWD/site/dftracer.libs/$name"*)
    cut_file "$file" "$size"
    LDFLAGS=-fuse-ld=$linker check_c --root site
    assert_reports 1 'error[damaged-library]' "$file: it"
    ln -sf "$CURRENT/dftracer.libs/${file##*/}" "$file"
  done
  check_c --root site
  assert_clean
}

@test "wrong-architecture: the core or a dependency" {
  for name in libdftracer_core- libbrahma-; do
    copy_install "$CURRENT" "$name"
    make_foreign "$name/dftracer.libs/$name"*
    check_c --root "$name"
    assert_reports 1 'error[wrong-architecture]' "/dftracer.libs/$name" 'is for 64-bit IBM Z'
  done
  check_c --root "$CURRENT"
  assert_clean
}

@test "static-link" {
  LDFLAGS=-static check_c --root "$CURRENT"
  assert_reports 1 'error[static-link]' ' -static '
  script wrapper 'exec cc -static "$@"'
  check_c --root "$CURRENT" --cc ./wrapper
  assert_reports 1 'error[static-link]'
  script wrapper 'exec cc "$@"'
  check_c --root "$CURRENT" --cc ./wrapper
  assert_clean
}

@test "feature-missing" {
  check_c --root "$CURRENT" --require hdf5
  assert_reports 1 'error[feature-missing]' 'built without HDF5'
  check_c --root "$CURRENT" --require mpi
  assert_reports 1 'error[feature-missing]' 'built without MPI' 'dft-probe install'
  check_c --root "$PREFIX_IN_PLACE" --require mpi,hdf5
  assert_clean
}

@test "feature-not-intercepted: an MPI build without wrappers" {
  copy_install "$PREFIX_MOVED" prefix
  # The new name has the same GNU hash as the old, so the library still loads.
  LC_ALL=C sed 's/DFTracer13MPI_File_openE/DFTracer13MPI_File_opfME/g' \
    "$PREFIX_MOVED/lib/libdftracer_core.so" >core
  for file in prefix/lib/libdftracer_core.so*; do ln -f core "$file"; done
  check_c --root prefix --require mpi
  assert_reports 1 'error[feature-not-intercepted]' 'has no wrappers' 'dft-probe install'
  run -1 dft-config --root prefix --require mpi --prefix
  dft-config --root prefix --require hdf5 --prefix
  check_c --root prefix
  assert_reports 0 'warning[feature-not-intercepted]'
  check_c --root "$PREFIX_MOVED" --require mpi
  assert_clean
}
