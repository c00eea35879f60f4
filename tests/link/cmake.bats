#!/usr/bin/env bats
# What CMake users expect of a find module, beyond the link table.
load ../helpers
load routes

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$REPO/examples/make_app/greet.c" .
  CMAKE=cmake
}

# project LANGUAGES LINE...
project() {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' "project(app LANGUAGES $1)" "${@:2}" \
    >CMakeLists.txt
}

configure() {
  "$CMAKE" -G Ninja -B build -S "${SOURCE:-.}" -DCMAKE_MODULE_PATH="$REPO/cmake/Modules" \
    -DCMAKE_INSTALL_PREFIX="$PWD/p" "$@"
}

GREET='add_executable(greet greet.c)
target_link_libraries(greet dftracer::dftracer_core)
install(TARGETS greet DESTINATION bin)'

installed_greet_traces() {
  ninja -C build install
  assert_sound_rpath p/bin/greet
  rm -rf run
  run_traced run "$PWD/p/bin/greet"
  assert_traced run save_greeting
}

@test "the oldest and newest CMake build the example against a moved prefix, without a warning" {
  for CMAKE in "$DFT_DEPS"/build-systems/cmake-*/cmake/data/bin/cmake; do
    rm -rf build p run
    SOURCE=$REPO/examples/cmake_app run -0 configure -DDFTRACER_ROOT="$PREFIX_MOVED"
    refute_contains "$output" Warning
    ninja -C build install
    run_traced run "$PWD/p/bin/notes"
    assert_traced run write_notes
    assert_traced run journal_append
  done
}

@test "versions, ranges and components" {
  # shellcheck disable=SC2016
  project C 'foreach(request 2.0 2.3 "2.2.0;EXACT" "2.1.0;EXACT" 2.0...<3 1...<2.2' \
    '  "COMPONENTS;MPI" "COMPONENTS;HDF5" "OPTIONAL_COMPONENTS;HDF5" "COMPONENTS;Typo")' \
    'find_package(Dftracer ${request} QUIET)' 'string(APPEND answers " ${Dftracer_FOUND}")' \
    'endforeach()' 'message("found:${answers} ${Dftracer_VERSION}")'
  run -0 configure -DDftracer_ROOT="$PREFIX_IN_PLACE"
  assert_contains "$output" 'found: TRUE FALSE TRUE FALSE TRUE FALSE TRUE TRUE TRUE FALSE 2.2.0'
  run -0 configure -DDftracer_ROOT="$WHEELS/2.2.0.post8.dev0"
  assert_contains "$output" \
    'found: TRUE FALSE TRUE FALSE TRUE FALSE FALSE FALSE TRUE FALSE 2.2.0.post8.dev0'
  refute_contains "$output" Dftracer
}

@test "a wrong root stops even an optional search; no root and the root no do not" {
  project C 'find_package(Dftracer)'
  run -1 configure -DDftracer_ROOT=/nowhere
  run -0 configure -DDftracer_ROOT=no
  assert_contains "$output" 'Dftracer: switched off'
  run -0 configure -UDftracer_ROOT
  assert_contains "$output" 'Could NOT find Dftracer'
}

@test "a named root that is too old stops even an optional search" {
  project C 'find_package(Dftracer 2.2)'
  run -1 configure -DDftracer_ROOT="$WHEELS/2.0.0"
}

@test "neither a rejected install nor the root no is remembered" {
  project C 'find_package(Dftracer 2.2 REQUIRED)'
  VIRTUAL_ENV=$WHEELS/2.0.0 run -1 configure
  DFTRACER_ROOT=no run -1 configure
  VIRTUAL_ENV=$VENV configure
}

@test "a build folder keeps its install without the venv, and follows a changed root" {
  project C 'find_package(Dftracer REQUIRED)' 'find_package(Dftracer REQUIRED)' "$GREET"
  VIRTUAL_ENV=$WHEELS/2.0.3 configure
  rm build/CMakeFiles/Dftracer/link_test.c.log
  configure
  [ ! -e build/CMakeFiles/Dftracer/link_test.c.log ]
  grep -q "$WHEELS/2.0.3/" build/build.ninja
  configure -DDftracer_ROOT="$WHEELS/1.0.11"
  run -1 grep "$WHEELS/2.0.3/" build/build.ninja
  installed_greet_traces
}

@test "the caller's variables are left alone" {
  # shellcheck disable=SC2016
  project C 'get_cmake_property(before VARIABLES)' 'find_package(Dftracer REQUIRED)' \
    'get_cmake_property(after VARIABLES)' 'list(REMOVE_ITEM after before ${before})' \
    'list(FILTER after EXCLUDE REGEX "[Dd]ftracer")' 'message("new: [${after}]")'
  run -0 configure -DDftracer_ROOT="$VENV"
  assert_contains "$output" 'new: []'
}

@test "a C++-only project, through a static library's private link" {
  cp greet.c greet.cpp
  project CXX 'find_package(Dftracer REQUIRED)' 'add_library(all_of_it STATIC greet.cpp)' \
    'target_link_libraries(all_of_it PRIVATE dftracer::dftracer_core)' 'file(TOUCH empty.cpp)' \
    'add_executable(greet empty.cpp)' 'target_link_libraries(greet all_of_it)' \
    'install(TARGETS greet DESTINATION bin)'
  configure -DDftracer_ROOT="$PREFIX_MOVED"
  installed_greet_traces
}

@test "no empty rpath entry is left beside other libraries, through any chain, with any linker" {
  mkdir lib
  touch empty.c
  printf '%s\n' 'find_package(Dftracer REQUIRED)' 'add_library(inner STATIC ../greet.c)' \
    'add_library(my::inner ALIAS inner)' \
    'target_link_libraries(inner PRIVATE dftracer::annotations)' >lib/CMakeLists.txt
  project C 'add_subdirectory(lib)' 'add_library(own SHARED empty.c)' \
    'add_library(outer STATIC empty.c)' 'target_link_libraries(outer PRIVATE my::inner)' \
    'add_executable(greet empty.c)' 'add_executable(with_own empty.c)' \
    "target_link_libraries(greet outer $PREFIX_IN_PLACE/lib/libcpp-logger.so)" \
    'target_link_libraries(with_own outer own)' 'install(TARGETS greet with_own DESTINATION bin)'
  linkers=(lld gold bfd)
  for CMAKE in "$DFT_DEPS"/build-systems/cmake-*/cmake/data/bin/cmake cmake; do
    rm -rf build p
    configure -DDftracer_ROOT="$VENV" \
      -DCMAKE_EXE_LINKER_FLAGS="-fuse-ld=${linkers[0]} -Wl,--as-needed"
    installed_greet_traces
    assert_sound_rpath p/bin/with_own
    run_traced run/own "$PWD/p/bin/with_own"
    assert_traced run/own save_greeting
    rm -r run
    linkers=("${linkers[@]:1}")
  done
}

@test "the project's own library beats an older copy in DFTracer's prefix, built and installed" {
  mkdir 'the prefix'
  cp -a "$PREFIX_MOVED"/{include,lib} 'the prefix'
  touch empty.c
  cc -shared empty.c -o 'the prefix/lib/libown.so'
  # shellcheck disable=SC2016
  project C 'find_package(Dftracer REQUIRED)' "$GREET" 'add_library(own SHARED empty.c)' \
    'target_link_libraries(greet own)' \
    'set_target_properties(greet PROPERTIES INSTALL_RPATH $ORIGIN)' \
    'install(TARGETS own DESTINATION bin)'
  configure -DDftracer_ROOT="$PWD/the prefix" -DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed
  installed_greet_traces
  build/greet
  assert_contains "$(ldd build/greet)" "$PWD/build/libown.so"
  assert_contains "$(ldd p/bin/greet)" "$PWD/p/bin/libown.so"
}

# found OPTION...: prints the release that a fresh search finds, or "none".
found() {
  rm -rf build
  # shellcheck disable=SC2016
  project NONE 'find_package(Dftracer QUIET)' \
    'file(WRITE ${CMAKE_BINARY_DIR}/found "${Dftracer_VERSION}")'
  configure "$@" >/dev/null && grep . build/found || echo none
}

@test "CMAKE_FIND_ROOT_PATH and CMAKE_SYSROOT come first, alone or not at all, as the mode says" {
  mkdir -p target/opt
  ln -s "$WHEELS/2.0.3" target/usr
  ln -s "$WHEELS/2.0.2" target/opt/mine
  export VIRTUAL_ENV=$WHEELS/2.1.0
  roots="-DCMAKE_FIND_ROOT_PATH=/nowhere;$PWD/target" mode=-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY
  assert_equal "$(found "$roots")" 2.0.3
  assert_equal "$(found -DCMAKE_SYSROOT="$PWD/target")" 2.0.3
  assert_equal "$(found "$roots" -DCMAKE_PREFIX_PATH=/opt/mine)" 2.0.2
  assert_equal "$(found "$roots" -DDftracer_ROOT=/opt/mine)" 2.0.2
  assert_equal "$(found "$roots" $mode=NEVER)" 2.1.0
  assert_equal "$(found -DCMAKE_FIND_ROOT_PATH=/nowhere)" 2.1.0
  assert_equal "$(found -DCMAKE_FIND_ROOT_PATH=/nowhere $mode=ONLY)" none
  assert_equal "$(found -DCMAKE_FIND_ROOT_PATH="$WHEELS/1.0.8" $mode=ONLY)" 1.0.8
  assert_equal \
    "$(found -DCMAKE_FIND_ROOT_PATH=/nowhere $mode=ONLY -DDftracer_ROOT="$WHEELS/2.0.0")" 2.0.0
}

@test "ignored prefixes and folders are passed over, however they are reached" {
  export CMAKE_PREFIX_PATH=$PREFIX_MOVED CONDA_PREFIX=$WHEELS/2.0.3
  assert_equal "$(found)" 2.2.0
  assert_equal "$(found "-DCMAKE_IGNORE_PREFIX_PATH=/usr;$PREFIX_MOVED/")" 2.0.3
  assert_equal "$(found -DCMAKE_IGNORE_PATH="$PREFIX_MOVED/lib")" 2.0.3
  assert_equal "$(found -DCMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH=OFF)" 2.0.3
  assert_equal "$(found -DCMAKE_PREFIX_PATH="$WHEELS/1.0.8" -DCMAKE_FIND_USE_CMAKE_PATH=OFF)" 2.2.0
  unset CMAKE_PREFIX_PATH CONDA_PREFIX
  assert_equal "$(PATH=$VENV/bin:$PATH found -DCMAKE_IGNORE_PREFIX_PATH="$VENV")" none
}

@test "Dftracer_ROOT may be a list, and nothing outside it is tried" {
  assert_equal "$(found "-DDftracer_ROOT=/nowhere;$WHEELS/2.0.3;$WHEELS/2.0.2")" 2.0.3
  assert_equal "$(Dftracer_ROOT=/nowhere:$WHEELS/2.0.2 found)" 2.0.2
  assert_equal "$(DFTRACER_PREFIX=$VENV found "-DDftracer_ROOT=/nowhere;/elsewhere")" none
}

@test "CMAKE_FIND_USE_PACKAGE_ROOT_PATH=OFF ignores every root but no" {
  ln -s "$WHEELS/2.1.0" .venv
  no_roots=-DCMAKE_FIND_USE_PACKAGE_ROOT_PATH=OFF
  for root in {Dftracer,DFTRACER}_ROOT="$WHEELS/2.0.3"; do
    assert_equal "$(found "-D$root" -DCMAKE_FIND_USE_PACKAGE_ROOT_PATH=ON)" 2.0.3
    assert_equal "$(found "-D$root" $no_roots)" 2.1.0
    assert_equal "$(export "${root?}" && found $no_roots)" 2.1.0
  done
  assert_equal "$(found -DDftracer_ROOT=no $no_roots)" none
  assert_equal "$(DFTRACER_ROOT=no found $no_roots)" none

  # The package that dftracer_DIR names still gives its own install.
  # shellcheck disable=SC2016
  project NONE 'find_package(dftracer REQUIRED)' 'message("release ${DFTRACER_VERSION}")'
  run -0 configure $no_roots -Ddftracer_DIR="$(dft-config --root "$WHEELS/2.0.3" --cmakedir)"
  assert_contains "$output" 'release 2.0.3'
}

@test "CMAKE_DISABLE_FIND_PACKAGE_Dftracer gives the off switch, installed or vendored" {
  cmake --install "$DFT_BUILD" --prefix kit
  touch CMakeLists.txt
  for_installed_kit='find_package(dftracer-kit REQUIRED)
    find_package(Dftracer)
    link_libraries(dftracer::annotations)'
  for lines in "$for_installed_kit" "$(dft-probe vendor --json | jq -r '.edits[].lines[]')"; do
    rm -rf build
    project C "$lines" 'add_executable(greet greet.c)'
    VIRTUAL_ENV=$VENV configure -DCMAKE_MODULE_PATH= -DCMAKE_PREFIX_PATH="$PWD/kit" \
      -DCMAKE_DISABLE_FIND_PACKAGE_Dftracer=ON
    ninja -C build
    refute_contains "$(ldd build/greet)" libdftracer
  done
}

@test "the other MPI stops a C and C++ project that finds only MPI's C component" {
  project 'C CXX' 'find_package(MPI REQUIRED COMPONENTS C)' 'find_package(Dftracer REQUIRED)'
  run -1 configure -DDftracer_ROOT="$PREFIX_IN_PLACE" -DMPI_C_COMPILER=mpicc.mpich
  assert_contains "$(tr -s ' \n' ' ' <<<"$output")" 'two MPI libraries'
}

@test "C works when the C++ test does not compile" {
  project 'C CXX' 'find_package(Dftracer REQUIRED)' "$GREET"
  run -0 configure -DDftracer_ROOT="$VENV" -DCMAKE_CXX_FLAGS='-std=c++98 -DDFTRACER_KIT_FULL_API'
  assert_contains "$output" 'a CXX program cannot be linked'
  installed_greet_traces
}

@test "a target that also holds Fortran" {
  printf 'subroutine idle()\nend subroutine\n' >idle.f90
  project 'C Fortran' 'find_package(Dftracer REQUIRED)' "$GREET" \
    'target_sources(greet PRIVATE idle.f90)'
  configure -DDftracer_ROOT="$VENV" -DCMAKE_Fortran_FLAGS='-Wall -Werror'
  installed_greet_traces
}

@test "compile flags are plain -I, which the CUDA and Fortran compilers take too" {
  project C 'find_package(Dftracer REQUIRED)' "$GREET"
  configure -DDftracer_ROOT="$VENV" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  flags=$(jq -r '.[].command' build/compile_commands.json | grep -oE ' -[A-Za-z]' |
    LC_ALL=C sort -u | xargs)
  assert_equal "$flags" '-I -c -o'
}

@test "DFTRACER_RPATH=OFF and CMAKE_SKIP_INSTALL_RPATH leave the rpath out" {
  project C 'find_package(Dftracer REQUIRED)' "$GREET"
  for option in DFTRACER_RPATH=OFF CMAKE_SKIP_INSTALL_RPATH=ON; do
    rm -rf build p
    configure -DDftracer_ROOT="$VENV" -D$option
    ninja -C build install
    refute_contains "$(readelf -d p/bin/greet)" dftracer.libs
  done
}

@test "a cross build says that it skipped the run, and still needs a real link" {
  project C 'set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)' 'find_package(Dftracer REQUIRED)'
  run -0 configure -DDftracer_ROOT="$VENV" -DCMAKE_SYSTEM_NAME=Linux
  assert_contains "$output" 'run test skipped'
  run -1 configure -DCMAKE_EXE_LINKER_FLAGS=-static
  assert_contains "$output" link-failed
}

@test "add_subdirectory and FetchContent give the module and build nothing" {
  for line in "add_subdirectory($REPO kit)" \
    "include(FetchContent)
     FetchContent_Declare(kit SOURCE_DIR $REPO)
     FetchContent_MakeAvailable(kit)"; do
    rm -rf build
    project C "$line" 'find_package(Dftracer REQUIRED)' "$GREET"
    configure -DDftracer_ROOT="$VENV" -DCMAKE_MODULE_PATH=
    installed_greet_traces
    run -1 grep CXX_COMPILER: build/CMakeCache.txt
  done
}

@test "existing consumers of find_package(dftracer) work unchanged on every wheel" {
  # shellcheck disable=SC2016
  project C 'find_package(dftracer QUIET)' 'find_package(dftracer 1.0 CONFIG REQUIRED)' \
    'find_package(dftracer REQUIRED IMPORTED)' \
    'if(NOT dftracer_FOUND OR NOT DFTRACER_FOUND OR NOT IS_DIRECTORY "${DFTRACER_LIBRARY_DIRS}")' \
    'message(FATAL_ERROR "a variable is missing")' 'endif()' \
    'add_library(objects OBJECT greet.c)' \
    'target_include_directories(objects PRIVATE ${DFTRACER_INCLUDE_DIRS})' \
    'add_executable(greet $<TARGET_OBJECTS:objects>)' 'install(TARGETS greet DESTINATION bin)' \
    'target_link_libraries(greet ${DFTRACER_LIBRARIES})' \
    'add_custom_target(files ALL ls $<TARGET_FILE:dftracer_core> $<TARGET_FILE:dftracer_preload>)' \
    'foreach(name dftracer_core dftracer::dftracer_core)' \
    'string(MAKE_C_IDENTIFIER ${name} program)' 'add_executable(with_${program} greet.c)' \
    'target_link_libraries(with_${program} ${name})' 'endforeach()'
  for version in $(wheel_versions); do
    configure -DCMAKE_MODULE_PATH= \
      -Ddftracer_DIR="$(dft-config --root "$WHEELS/$version" --cmakedir)"
    installed_greet_traces
    assert_contains "$(ldd p/bin/greet)" "$WHEELS/$version/"
  done
}

@test "find_package(dftracer) takes the release or the library's version, and refuses a later one" {
  # shellcheck disable=SC2016
  project C 'set(package ${dftracer_DIR})' 'foreach(version 2.2 4.0.0 2.3 4.4)' \
    'set(dftracer_DIR ${package} CACHE PATH "" FORCE)' 'find_package(dftracer ${version} QUIET)' \
    'string(APPEND answers " ${dftracer_FOUND}")' 'endforeach()' 'message("found:${answers}")'
  run -0 configure -Ddftracer_DIR="$(dft-config --root "$WHEELS/2.2.0" --cmakedir)"
  assert_contains "$output" 'found: 1 1 0 0'
}
