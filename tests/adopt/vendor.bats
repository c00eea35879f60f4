#!/usr/bin/env bats
load ../helpers

setup() {
  mkdir "$BATS_TEST_TMPDIR/project"
  cd "$BATS_TEST_TMPDIR/project" || return
  cp "$REPO/examples/make_app/greet.c" .
}

# printed FILE: the lines that dft-probe vendor says to add to FILE.
printed() {
  dft-probe vendor --json | jq -r --arg file "$1" '.edits[] | select(.file == $file).lines[]'
}

# A PATH with a shell, its usual tools, a C compiler and the given programs: no Python, no C++ and
# no kit.
bare_path() {
  mkdir -p ../bare
  for tool in sh awk sed grep tr cat rm mkdir ln ls mv cp chmod expr sort uniq cksum env dirname \
    basename sleep touch uname install cut diff rmdir cc as ld "$@"; do
    ln -sf "$(command -v "$tool")" ../bare
  done
  echo "$BATS_TEST_TMPDIR/bare"
}

# both_ways BUILD_COMMAND PROGRAM [TOOL]...: in a bare environment, it builds without DFTracer, and
# traces with it.
both_ways() {
  local path
  path=$(bare_path "${@:3}")
  env -i PATH="$path" sh -ec "$1"
  run_traced ../off "$PWD/$2"
  run ! compgen -G '../off/*.pfw*'
  env -i PATH="$path" VIRTUAL_ENV="$VENV" sh -ec "$1"
  run_traced ../on "$PWD/$2"
  assert_traced ../on save_greeting
}

@test "Automake: the macro folder is used, and the make dist tarball builds" {
  printf '%s\r\n' 'dnl AC_CONFIG_MACRO_DIR([wrong])' 'AC_CONFIG_MACRO_DIR( [config] )' >configure.ac
  printf '%s\n' 'bin_PROGRAMS = greet' >Makefile.am
  printed Makefile.am >lines && cat lines >>Makefile.am
  printf '%s\n' 'AC_INIT([greet], [1])' 'AC_CONFIG_MACRO_DIR([config])' \
    'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC "$(printed configure.ac)" \
    'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >configure.ac
  [ -f config/dftracer.m4 ]
  autoreconf -i
  ./configure
  make dist
  mkdir ../unpacked
  tar -xf greet-1.tar.gz -C ../unpacked --strip-components 1
  cd ../unpacked
  rm -r ../project
  both_ways 'rm -rf build; mkdir build; cd build; ../configure; make' build/greet make
}

@test "Autoconf alone, with no macro folder" {
  echo 'AC_INIT([greet], [1])' >configure.ac
  printf '%s\n' 'AC_INIT([greet], [1])' AC_PROG_CC "$(printed configure.ac)" \
    'AC_CONFIG_FILES([build])' AC_OUTPUT >configure.ac
  echo '@CC@ @CPPFLAGS@ @LDFLAGS@ greet.c -o greet @LIBS@' >build.in
  autoconf
  both_ways './configure; sh build' greet
}

@test "CMake: an existing module folder is used" {
  mkdir -p cmake/modules
  touch CMakeLists.txt
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(greet C)' \
    "$(printed CMakeLists.txt)" 'add_executable(greet greet.c)' >CMakeLists.txt
  [ -f cmake/modules/FindDftracer.cmake ]
  both_ways 'rm -rf build; cmake -B build; make -C build' build/greet cmake make
}

@test "Meson: the meson dist tarball builds" {
  touch meson.build
  mapfile -t added < <(printed meson.build)
  printf '%s\n' "project('greet', 'c', version: '1')" "${added[0]}" \
    "executable('greet', 'greet.c', ${added[1]})" >meson.build
  git init -q . && git add . && git -c user.name=test -c user.email=test@example.org commit -qm test
  meson setup build
  meson dist -C build --no-tests --formats gztar
  mkdir ../unpacked
  tar -xf build/meson-dist/greet-1.tar.gz -C ../unpacked --strip-components 1
  cd ../unpacked
  rm -rf ../project
  both_ways 'rm -rf build; meson setup build; ninja -C build' build/greet meson ninja ar
}

@test "a project unpacked under a path that flags cannot carry still builds both ways" {
  mkdir 'my, project'
  mv greet.c 'my, project'
  cd 'my, project'
  touch CMakeLists.txt configure.ac
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(greet C)' \
    "$(printed CMakeLists.txt)" 'add_executable(greet greet.c)' >CMakeLists.txt
  printf '%s\n' 'AC_INIT([greet], [1])' "$(printed configure.ac)" \
    'AC_CHECK_FUNC([write], [], [exit 9])' 'AC_CONFIG_FILES([compile])' AC_OUTPUT >configure.ac
  echo '@CC@ @CPPFLAGS@ @LDFLAGS@ greet.c -o greet @LIBS@' >compile.in
  autoconf
  for root in no "$VENV"; do
    ./configure --with-dftracer="$root"
    sh compile
    cmake -G Ninja -B build -DDftracer_ROOT="$root"
    ninja -C build
  done
  for program in greet build/greet; do
    run_traced "run/$program" "$PWD/$program"
    assert_traced "run/$program" save_greeting
  done
}

@test "Make" {
  echo 'greet:' >Makefile
  printed Makefile >lines && cat lines >>Makefile
  both_ways 'make -B' greet make

  mkdir src
  cp greet.c src
  printf 'greet:\ninclude ../dftracer-kit/make/dftracer.mk\n' >src/Makefile
  make -C src DFTRACER_ROOT="$VENV"
  assert_contains "$(ldd src/greet)" libdftracer_core
  run -2 make -B DFTRACER_ROOT=/nowhere
}

@test "users of an exported library need no kit, with DFTracer or without" {
  touch CMakeLists.txt
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(a C)' "$(printed CMakeLists.txt)" \
    'add_library(all_of_it STATIC greet.c)' 'install(TARGETS all_of_it EXPORT a)' \
    'install(EXPORT a DESTINATION lib/cmake/a FILE aConfig.cmake)' >CMakeLists.txt
  mkdir user
  echo 'int unused;' >user/empty.c
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(user C)' \
    'find_package(a REQUIRED)' 'add_executable(greet empty.c)' \
    'target_link_libraries(greet all_of_it)' >user/CMakeLists.txt
  # Each way starts with an empty prefix: CMake does not replace a file by one that was built within
  # a second of it.
  # shellcheck disable=SC2016
  both_ways 'rm -rf build user/build p; cmake -B build -DCMAKE_INSTALL_PREFIX=p
    make -C build install
    unset VIRTUAL_ENV; cmake -S user -B user/build -DCMAKE_PREFIX_PATH=$PWD/p; make -C user/build' \
    user/build/greet cmake make ar ranlib
}

@test "a submodule serves Autoconf" {
  ln -s "$REPO" kit
  printf '%s\n' 'AC_INIT([greet], [1])' 'm4_include([kit/autotools/m4/dftracer.m4])' DFT_CHECK \
    'AC_CONFIG_FILES([build])' AC_OUTPUT >configure.ac
  echo '@CC@ @CPPFLAGS@ @LDFLAGS@ greet.c -o greet @LIBS@' >build.in
  autoconf
  both_ways './configure; sh build' greet
}

@test "the copy in use is the one upgraded, and files that git ignores get a warning" {
  touch CMakeLists.txt configure.ac
  # shellcheck disable=SC2016
  echo 'ACLOCAL_AMFLAGS = ${ACLOCAL_FLAGS} -I $(top_srcdir)/conf' >Makefile.am
  dft-probe vendor
  mkdir cmake/Modules
  git init -q .
  echo '*.m4' >.gitignore
  run -0 dft-probe vendor
  assert_contains "$output" 'up to date'
  assert_contains "$output" \
    'warning[vendored-file-ignored]: git ignores vendored files, such as conf/dftracer.m4'
}

@test "only what the project needs is copied, each file with its version and licence" {
  touch CMakeLists.txt
  dft-probe vendor
  assert_equal "$(ls)" $'CMakeLists.txt\ncmake\ngreet.c'
  assert_equal "$(grep -rLE 'Vendored from dftracer-kit [0-9]' cmake)$(grep -rL MIT cmake)" ''
  run -0 dft-probe vendor
  assert_contains "$output" 'up to date'
}

@test "once the printed lines are added, none is asked for again" {
  touch CMakeLists.txt configure.ac Makefile.am meson.build
  mkdir ../plain
  touch ../plain/Makefile
  for file in CMakeLists.txt configure.ac Makefile.am meson.build ../plain/Makefile; do
    cd "$(dirname "$file")"
    lines_to_add=$(printed "${file##*/}")
    [ -n "$lines_to_add" ]
    # A line in a comment does not count.
    echo "# ${lines_to_add//$'\n'/ }" >"$file"
    assert_equal "$(printed "${file##*/}")" "$lines_to_add"
    echo "$lines_to_add" >"$file"
    assert_equal "$(printed "${file##*/}")" ''
  done
  run -0 dft-probe vendor ../project
  for system in CMake Autoconf Meson; do
    assert_contains "$output" "The $system build has all the lines that it needs."
  done
}

@test "only the missing lines are printed, with their place among the others" {
  cp "$REPO"/examples/ior/{configure.ac,Makefile.am} .
  assert_equal "$(printed configure.ac)" ''
  sed -i '/^DFT_CHECK/d' configure.ac
  assert_equal "$(printed configure.ac)" DFT_CHECK
  echo DFT_CHECK >configure.ac
  echo "subproject( 'dftracer' )" >meson.build
  assert_equal "$(printed meson.build)" "dependencies: dependency('dftracer-annotations')"
  # shellcheck disable=SC2016
  printf '%s\r\n' 'set(CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake/other)' \
    'find_package (Dftracer REQUIRED)' 'link_libraries(dftracer::annotations)' >CMakeLists.txt
  run -0 dft-probe vendor
  assert_contains "$output" $'add before DFT_CHECK:\n    m4_pattern_forbid([^DFT_CHECK])\n\n'
  assert_contains "$output" $'add before find_package(Dftracer):\n    list(APPEND'
  assert_equal "$(printed CMakeLists.txt | grep -c -e '^find_package' -e '^link_libraries')" 0
}

# stamp VERSION TEXT: a file as that version of the kit would have vendored it.
stamp() {
  python3 -c 'import sys, zlib
text = "# Vendored from dftracer-kit %s, checksum {}.\n%s" % tuple(sys.argv[1:])
print(text.format("%08x" % zlib.crc32(text.format("").encode())))' "$@"
}

@test "running it again upgrades old files, removes dropped ones and keeps the user's" {
  touch CMakeLists.txt
  dft-probe vendor
  cp -r cmake ../fresh
  stamp 0.0.1 old | sed 's/$/\r/' >cmake/FindDftracer.cmake
  stamp 0.0.1 dropped >cmake/dftracer-kit/dropped
  echo mine | tee cmake/dftracer-kit/notes >../fresh/dftracer-kit/notes
  run -0 dft-probe vendor
  assert_contains "$output" 'upgraded  cmake/FindDftracer.cmake'
  diff -r cmake ../fresh
}

@test "the files that the first release vendored are upgraded to today's" {
  touch CMakeLists.txt configure.ac meson.build
  cp -r . ../fresh
  dft-probe vendor ../fresh
  headers=(front/dftracer/dftracer.h link_test.c missing/cpp-logger/logger.h \
    off/dftracer/{dftracer,off_types}.h program.map
    missing/dftracer/core/common/{cpp_typedefs,datastructure}.h)
  files=(cmake/FindDftracer.cmake m4/dftracer.m4 subprojects/dftracer/meson{.build,_options.txt})
  for file in LICENSE scripts/dft-config "${headers[@]/#/include/}"; do
    files+=({cmake,m4,subprojects/dftracer}/dftracer-kit/"$file")
  done
  stamp 0.1.0 old >../old
  for file in "${files[@]}"; do install -D ../old "$file"; done
  dft-probe vendor
  diff -r . ../fresh
}

@test "an edited, foreign or newer file stops it, and nothing is written" {
  touch CMakeLists.txt
  dft-probe vendor
  rm cmake/dftracer-kit/LICENSE
  for content in "$(cat cmake/FindDftracer.cmake && echo '# mine')" '# mine' \
    "$(stamp 10.0.0 newer)"; do
    echo "$content" >cmake/FindDftracer.cmake
    run -1 dft-probe vendor
    assert_contains "$output" 'error[vendored-file-'
    assert_equal "$(<cmake/FindDftracer.cmake)" "$content"
    [ ! -e cmake/dftracer-kit/LICENSE ]
  done
}

@test "no build system, no project, or a macro folder outside the project is an error" {
  run -1 dft-probe vendor
  assert_contains "$output" 'error[no-build-system]'
  run -2 dft-probe vendor missing
  echo 'AC_CONFIG_MACRO_DIR([../m4])' >configure.ac
  run -2 dft-probe vendor
  [ ! -e ../m4 ]
}
