#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # Each test sets its own environment.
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

@test "a Makefile that ignores CFLAGS and LDFLAGS builds with no edit, and clang is silent" {
  # shellcheck disable=SC2016
  printf '%b\n' 'greet: libgreet.a' '\t$(CC) -Werror -o $@ -L. -lgreet' \
    'libgreet.a:' '\t$(CC) -Werror -c greet.c' '\tar rcs $@ greet.o' >Makefile
  for compiler in gcc clang 'ccache mpicc.mpich'; do
    make -B CC="dft-cc $compiler"
    greet_traces
  done
}

@test "CMake's launcher variables" {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(a C)' \
    'add_executable(greet greet.c)' >CMakeLists.txt
  cmake -G Ninja -B build -DCMAKE_C_COMPILER_LAUNCHER=dft-cc -DCMAKE_C_LINKER_LAUNCHER=dft-cc
  ninja -C build
  greet_traces build/greet
}

@test "CC for CMake, Meson and configure" {
  export CC='dft-cc cc'
  printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(a C)' \
    'add_executable(greet greet.c)' >CMakeLists.txt
  printf '%s\n' "project('a', 'c')" "executable('greet', 'greet.c')" >meson.build
  cmake -G Ninja -B cmake && ninja -C cmake
  greet_traces cmake/greet
  meson setup meson && ninja -C meson
  greet_traces meson/greet

  printf '%s\n' 'AC_INIT([a], [1])' AC_PROG_CC AC_PROG_CPP \
    'AC_CHECK_FUNCS([pwrite no_such_function])' 'AC_CHECK_HEADERS([no_such_header.h])' \
    'AC_CHECK_SIZEOF([long])' 'cp confdefs.h found.h' >configure.ac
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
  for step in '-E greet.c' '-M greet.c' '-S greet.c' '-c greet.s' '-fsyntax-only greet.c' \
    @arguments '-r greet.o -o partial.o' '--analyze greet.c' 'all.h -o all.gch' \
    '-x c-header greet.c -o greet.gch'; do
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

@test "a wrong root fails, the root no builds without DFTracer, and no compiler is wrong usage" {
  DFTRACER_ROOT=/nowhere run -1 dft-cc cc greet.c
  assert_contains "$output" 'error[wrong-root]'
  DFTRACER_ROOT=OFF dft-cc --annotate cc greet.c
  refute_contains "$(ldd a.out)" dftracer
  run -2 dft-cc -c greet.c
  run -127 dft-cc no-such-cc greet.c
  assert_contains "$output" 'error[compiler-missing]'
}

@test "a Fortran program, which calls nothing of DFTracer's, gives a whole I/O trace" {
  printf '%s\n' 'open(9, file="fortran.txt")' 'write(9, *) "hello"' 'close(9)' end >hello.f90
  dft-cc gfortran -Wall -Werror hello.f90 -o hello
  env -i "$DFT_BUILD/bin/dft-probe" run --out traces -- ./hello
  for wanted in fortran.txt '"name":"write","cat":"POSIX"' '"name":"end"'; do
    zgrep -q "$wanted" traces/*.pfw*
  done
}

@test "an option's value is never taken for an option or an input" {
  for options in '-Xlinker -S' '-Xlinker -E' '--for-linker -S' '-z now -u main' \
    '-Xassembler -L -MT -c -MD'; do
    # shellcheck disable=SC2086
    dft-cc gcc $options greet.c -o greet
    greet_traces
  done
  dft-cc gcc -c greet.c
  dft-cc gcc -Xlinker greet.o -o greet
  greet_traces
  for option in -isysroot -iquote -idirafter -imacros -B; do
    DFTRACER_ROOT=/nowhere run -0 dft-cc gcc "$option" / --version
  done
}

@test "response files are read as gcc reads them: nested, quoted, with CRLF, or missing" {
  printf '%s\r\n' "'-c'" >inner
  printf '%s' '"-DTEXT=a -shared b" @inner gre\et.c' >outer
  run -0 --separate-stderr dft-cc clang @outer
  assert_equal "$stderr" ''
  echo '"-DTEXT=a -c b" greet.o -o "my greet"' >'link line'
  dft-cc gcc '@link line'
  greet_traces 'my greet'
  run -1 dft-cc gcc @missing
  assert_contains "$output" @missing
  echo @itself >itself
  run -1 dft-cc gcc @itself
}

@test "random response files give the words that gcc itself reads from them" {
  echo 'int value;' >plain.c
  # shellcheck disable=SC2016
  pieces=(a ' -Db' $'\t-Dc' $'\r\n-Dd' '\ ' '\"' "\\'" "\\\\" '"x y"' "'x \"y'" '"\"\z"' '""' '*' \
    '$HOME' $'\xe9' $'"\n"')
  words() {
    LC_ALL=C "$@" '-###' -c plain.c @words 2>&1 | LC_ALL=C sed -z 's/.*\(FIRST.*LAST\).*/\1/'
  }
  RANDOM=1
  for _ in {1..20}; do
    text=-DFIRST=
    for _ in {1..12}; do text+=${pieces[RANDOM % ${#pieces[@]}]}; done
    printf '%s -DLAST' "$text" >words
    expected=$(words gcc)
    assert_equal "${expected:0:5}" FIRST
    assert_equal "$(words dft-cc --annotate gcc)" "$expected"
  done
}

@test "however make rules or a compilation database are asked for, they name the original" {
  echo '#include <unistd.h>
int main(void) { return unlink("a"); }' >main.c
  echo '-MD -MF "my rules"' >options
  echo '-MD -c "main.c"' >with_source
  while IFS='|' read -r written command; do
    rm -f "$written"
    # shellcheck disable=SC2086
    env $command
    assert_contains "$(nm main.o)" initialize_main
    assert_contains "$(cat "$written")" main.c
    refute_contains "$(cat "$written")" "$XDG_CACHE_HOME/dftracer-kit/annotate"
  done <<'END'
my rules|dft-cc --annotate gcc @options -c main.c
main.d|dft-cc --annotate gcc @with_source
main.d|dft-cc --annotate gcc --write-dependencies -c main.c
main.d|dft-cc --annotate clang --write-user-dependencies -c main.c -omain.o
rules|dft-cc --annotate gcc -Xpreprocessor -MD -Xpreprocessor rules -c main.c
rules|dft-cc --annotate gcc -Wp,-DA,-MMD,rules -c main.c
rules|SUNPRO_DEPENDENCIES=unused DEPENDENCIES_OUTPUT=rules dft-cc --annotate gcc -c main.c
main.json|dft-cc --annotate clang -MJ main.json -c main.c
END
}

# Builds and runs a program with COMPILER..., which leads to nvcc.
assert_builds_with_nvcc() {
  printf '%s\n' '#include <unistd.h>' 'static int save() { return access("a", F_OK); }' \
    'int main() { save(); }' >main.cpp
  run -0 dft-cc --annotate "$@" -c main.cpp
  refute_contains "$output" not-annotated
  dft-cc "$@" main.o -o app
  rm -rf run && run_traced run "$PWD/app"
  assert_traced run save
}

@test "nvcc, by itself, behind ccache and behind an MPI wrapper" {
  # CI has no CUDA. This stands in for it by refusing the two kinds of option that nvcc refuses.
  mkdir bin
  cat >bin/nvcc <<'END'
#!/bin/bash
for word; do
  if [[ $word == @(-Wl,*|-f*) ]]; then
    echo "nvcc fatal: Unknown option '$word'" >&2
    exit 1
  fi
done
exec g++ "${@/#-Xlinker=/-Wl,}"
END
  chmod +x bin/nvcc
  export CCACHE_DIR=$PWD/ccache PATH=$PATH:$PWD/bin
  assert_builds_with_nvcc nvcc
  assert_builds_with_nvcc ccache nvcc
  OMPI_CXX=nvcc assert_builds_with_nvcc mpicxx.openmpi
}

# cache_hits: how many compiles ccache has answered.
cache_hits() {
  ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { hits += $2 } END { print hits }'
}

@test "a compiler cache, before or after dft-cc, hits on a repeat and follows every setting" {
  printf '#include <unistd.h>\nint noisy(void) { return unlink("a"); }\n' >noisy.c
  echo 'int noisy(void); int main(void) { return noisy(); }' >main.c
  ignore_file_times=include_file_ctime,include_file_mtime
  # A span that only the guard may record, as in a constructor's callee, does not count here.
  spans() {
    rm -f noisy.o
    "${launch[@]}" -MD -c noisy.c -o noisy.o || return
    nm noisy.o | grep -c dftkit_start_unguarded || true
  }
  while IFS='|' read -r hits command; do
    read -ra launch <<<"env $command"
    export CCACHE_DIR=$PWD/ccache$((++round))
    echo 'version = 1' >.dft-annotate.toml
    assert_equal "$command $(spans) $(spans)" "$command 1 1"
    [[ $hits == any ]] || assert_equal "$command $(cache_hits)" "$command $hits"
    refute_contains "$(cat noisy.d)" /dft-cc-
    assert_equal "$(DFTRACER_ROOT=no spans)" 0
    cp main.c main.kept
    echo '__attribute__((constructor)) void early(void) { noisy(); }' >>main.c
    assert_equal "$(spans)" 0
    mv main.kept main.c
    assert_equal "$(spans)" 1
    echo 'exclude-functions = ["noisy"]' >>.dft-annotate.toml
    assert_equal "$(spans)" 0
  done <<END
1|dft-cc --annotate ccache gcc
1|ccache dft-cc --annotate gcc
1|CCACHE_SLOPPINESS=$ignore_file_times ccache dft-cc --annotate clang
any|CCACHE_SLOPPINESS=$ignore_file_times,time_macros ccache dft-cc --annotate gcc
0|CCACHE_SLOPPINESS=$ignore_file_times CCACHE_DEPEND=1 ccache dft-cc --annotate gcc
END
}

@test "a cache before plain dft-cc follows the root and the compiler; dft-cc cannot be its prefix" {
  export CCACHE_DIR=$PWD/ccache CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime
  assert_contains "$(ccache dft-cc gcc -c greet.c && nm greet.o)" initialize_region
  refute_contains "$(DFTRACER_ROOT=no ccache dft-cc gcc -c greet.c && nm greet.o)" initialize_region
  mkdir bin && echo 'int plain;' >plain.c
  for version in 1 2; do
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' "[ \"\$1\" != --version ] || exec echo $version" \
      "exec gcc -Wa,--defsym,version$version=1 \"\$@\"" >bin/site-cc
    chmod +x bin/site-cc
    assert_contains "$(PATH=$PWD/bin:$PATH ccache dft-cc site-cc -c plain.c && nm plain.o)" \
      version$version
  done
  CCACHE_PREFIX=dft-cc run -2 ccache gcc -c plain.c
  assert_contains "$output" 'error[ccache-prefix]'
}

# assert_plain_rpath FILE: it has an rpath, and every entry is absolute.
assert_plain_rpath() {
  local rpath
  rpath=$(readelf -d "$1" | sed -n 's/.*R\(UN\)\?PATH.*\[\(.*\)\]/\2/p')
  [[ $rpath =~ ^/[^:]*(:/[^:]*)*$ ]] || fail "the rpath of $1 is [$rpath]"
}

@test "libtool: make CC=dft-cc gives a shared library that traces after both trees are gone" {
  mkdir -p source/lib
  printf '#include <unistd.h>\nint store(void) { return access("a", F_OK) * 0; }\n' \
    >source/lib/store.c
  printf '#include <unistd.h>\nextern "C" int fetch() { return access("b", F_OK) * 0; }\n' \
    >source/lib/fetch.cpp
  printf '%s\n' 'AC_INIT([store], [1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC AC_PROG_CXX \
    'LT_INIT([disable-static])' 'AC_CONFIG_FILES([Makefile lib/Makefile])' AC_OUTPUT \
    >source/configure.ac
  echo 'SUBDIRS = lib' >source/Makefile.am
  printf '%s\n' 'lib_LTLIBRARIES = libstore.la libfetch.la' 'libstore_la_SOURCES = store.c' \
    'libfetch_la_SOURCES = fetch.cpp' 'libfetch_la_LIBADD = libstore.la' >source/lib/Makefile.am
  autoreconf -i source
  mkdir build && (cd build && ../source/configure --prefix="$OLDPWD/prefix")
  sources=$(find source -type f -exec cksum {} + | sort)
  make -C build -j2 install CC='dft-cc --annotate gcc' CXX='dft-cc --annotate g++'
  assert_equal "$(find source -type f -exec cksum {} + | sort)" "$sources"
  # Without dft-cc, the same tree builds as it did.
  make -C build clean && make -C build
  refute_contains "$(readelf -d build/lib/.libs/lib{store,fetch}.so)" dftracer
  rm -r source build

  for library in prefix/lib/lib{store,fetch}.so; do
    assert_contains "$(readelf -d "$library" | grep NEEDED)" dftracer
    assert_plain_rpath "$library"
  done
  echo 'int store(void), fetch(void); int main(void) { return store() + fetch(); }' >use.c
  gcc use.c -Lprefix/lib -lstore -lfetch -Wl,-rpath,"$PWD/prefix/lib" -o use
  env -i ./use
  env -i "$DFT_BUILD/bin/dft-probe" run --out run -- ./use
  assert_traced run store
  assert_traced run fetch
}

@test "no rpath entry is empty or relative: a relative root, LD_RUN_PATH, CMake's install" {
  ln -s "$VENV" venv
  DFTRACER_ROOT=venv LD_RUN_PATH=:lib:/opt/site/lib: dft-cc cc greet.c -o greet
  assert_plain_rpath greet
  assert_contains "$(readelf -d greet)" :/opt/site/lib
  echo 'int own(void) { return 0; }' >own.c
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(a C)' \
    'add_library(own SHARED own.c)' 'add_executable(greet greet.c)' \
    'target_link_libraries(greet own)' 'install(TARGETS greet own)' >CMakeLists.txt
  CC='dft-cc cc' cmake -G Ninja -B build -DCMAKE_INSTALL_PREFIX="$PWD/prefix" \
    -DCMAKE_INSTALL_LIBDIR=lib
  ninja -C build install
  assert_plain_rpath prefix/bin/greet
  assert_plain_rpath prefix/lib/libown.so
}

@test "it works from a checkout with nothing built, through links, and in each shell" {
  mkdir checkout alone view
  cp -r "$REPO/scripts" "$REPO/include" checkout
  ln -s ../checkout/scripts/dft-cc alone
  ln -s "$PWD"/checkout/scripts/dft-{cc,config} view
  echo 'greet.c -o greet' >arguments
  for launcher in checkout/scripts/dft-cc alone/dft-cc view/dft-cc 'bash alone/dft-cc' \
    'busybox sh alone/dft-cc'; do
    rm -f greet
    PATH=${PATH#"$DFT_BUILD/bin:"} $launcher cc @arguments
    greet_traces
  done
}
