#!/usr/bin/env bats
load ../helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$REPO/examples/make_app/greet.c" .
  export DFTRACER_ROOT=$VENV
}

greet_traces() {
  rm -rf run
  run_traced run "$PWD/${1:-greet}"
  assert_traced run save_greeting
}

@test "a Makefile that ignores CFLAGS and LDFLAGS builds with no edit, and clang has nothing to say" {
  # shellcheck disable=SC2016
  printf 'greet: libgreet.a\n\t$(CC) -Werror -o $@ -L. -lgreet\nlibgreet.a:\n\t$(CC) -Werror -c greet.c\n\tar rcs $@ greet.o\n' >Makefile
  for compiler in gcc clang 'ccache mpicc.mpich'; do
    make -B CC="dft-cc $compiler"
    greet_traces
  done
}

@test "CMake's launcher variables" {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(a C)' 'add_executable(greet greet.c)' >CMakeLists.txt
  cmake -G Ninja -B build -DCMAKE_C_COMPILER_LAUNCHER=dft-cc -DCMAKE_C_LINKER_LAUNCHER=dft-cc
  ninja -C build
  greet_traces build/greet
}

@test "CC for CMake, Meson and configure" {
  export CC='dft-cc cc'
  printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(a C)' 'add_executable(greet greet.c)' >CMakeLists.txt
  printf '%s\n' "project('a', 'c')" "executable('greet', 'greet.c')" >meson.build
  cmake -G Ninja -B cmake && ninja -C cmake
  greet_traces cmake/greet
  meson setup meson && ninja -C meson
  greet_traces meson/greet

  printf '%s\n' 'AC_INIT([a], [1])' AC_PROG_CC AC_PROG_CPP 'AC_CHECK_FUNCS([pwrite no_such_function])' \
    'AC_CHECK_HEADERS([no_such_header.h])' 'AC_CHECK_SIZEOF([long])' 'cp confdefs.h found.h' >configure.ac
  autoconf
  ./configure && mv found.h launched.h
  ./configure CC=cc
  diff found.h launched.h
}

@test "queries pass through, even with no DFTracer" {
  export DFTRACER_ROOT=/nowhere
  for query in --version -v -dumpmachine -print-search-dirs -print-file-name=libc.so; do
    assert_equal "$(dft-cc gcc $query 2>&1)" "$(gcc $query 2>&1)"
  done
  assert_equal "$(dft-cc mpicc.mpich -show)" "$(mpicc.mpich -show)"
}

@test "steps that do not link get the header and no library" {
  echo '-c greet.c' >arguments
  echo '#include <dftracer/dftracer.h>' >all.h
  for step in '-E greet.c' '-M greet.c' '-S greet.c' '-fsyntax-only greet.c' @arguments '-r greet.o -o partial.o' \
    '--analyze greet.c' 'all.h -o all.gch' '-x c-header greet.c -o greet.gch'; do
    # shellcheck disable=SC2086
    run -0 --separate-stderr dft-cc clang $step
    # shellcheck disable=SC2154
    assert_equal "$stderr" ''
  done
}

@test "arguments, standard input and the exit status are the compiler's" {
  dft-cc cc -x c - '-DTEXT="a  *b"' -o 'my greet' <greet.c
  greet_traces 'my greet'
  assert_equal "$(echo TEXT | dft-cc cc -E -P '-DTEXT="a  *b"' -)" '"a  *b"'
  run -1 dft-cc cc -c missing.c
}

@test "a wrong root fails the compile, the root no builds without DFTracer, and no compiler is wrong usage" {
  DFTRACER_ROOT=/nowhere run -1 dft-cc cc greet.c
  assert_contains "$output" 'error[wrong-root]'
  DFTRACER_ROOT=OFF dft-cc --annotate cc greet.c
  refute_contains "$(ldd a.out)" dftracer
  run -2 dft-cc -c greet.c
  run -127 dft-cc no-such-cc greet.c
  assert_contains "$output" 'error[compiler-missing]'
}

@test "a program's own deflate and crc32 are not taken for zlib's, and a library keeps its exports" {
  printf '#include <stdlib.h>\nint deflate(void) { abort(); }\nint crc32(void) { abort(); }\n' >own.c
  for linker in bfd gold lld; do
    dft-cc cc -fuse-ld=$linker greet.c own.c -o greet
    run_traced $linker DFTRACER_TRACE_COMPRESSION=1 "$PWD/greet"
    assert_traced $linker save_greeting
    gzip -t $linker/*.pfw.gz
  done
  dft-cc cc -shared -fPIC own.c -o libown.so
  assert_contains "$(nm -D --defined-only libown.so)" deflate
  echo 'V1 { global: main; };' >own.map
  for option in -Wl,--version-script=own.map -Wl,-O1,-version-script,own.map; do dft-cc cc greet.c "$option"; done
  dft-cc cc greet.c -Xlinker --version-script -Xlinker own.map
  cp own.c no-version-script.c
  echo no-version-script.c -Lnot-shared >arguments
  for input in no-version-script.c @arguments; do
    dft-cc cc greet.c "$input" -o greet
    refute_contains "$(nm -D --defined-only greet)" deflate
  done
}

@test "a Fortran program, which calls nothing of DFTracer's, gives a whole I/O trace" {
  printf '%s\n' 'open(9, file="fortran.txt")' 'write(9, *) "hello"' 'close(9)' end >hello.f90
  dft-cc gfortran -Wall -Werror hello.f90 -o hello
  env -i "$DFT_BUILD/bin/dft-probe" run --out traces -- ./hello
  for wanted in fortran.txt '"name":"write","cat":"POSIX"' '"name":"end"'; do zgrep -q "$wanted" traces/*.pfw*; done
}
