#!/bin/sh
# The resolver, the adapters and the launcher.
set -eu
. "$(dirname "$0")/lib.sh"
export VIRTUAL_ENV="$DFT_DEPS/venv" XDG_CACHE_HOME="$work/cache"
unset CMAKE_C_COMPILER_LAUNCHER CMAKE_CXX_COMPILER_LAUNCHER
cd "$work"

ask_python="$VIRTUAL_ENV/bin/python -c 'import importlib.util; print(importlib.util.find_spec(\"dftracer\").origin)'"
compare 'dft-config --cflags --libs, in a venv' 'dft-config --cflags --libs' "Python's importlib" "$ask_python" 0.333
compare 'dft-config --cflags --libs, a moved prefix' "dft-config --root $DFT_DEPS/prefix-moved --cflags --libs" \
  'ldd of its core' "ldd $DFT_DEPS/prefix-moved/lib/libdftracer_core.so" -

# cmake_ms PACKAGE: sets $first and $again to the time inside find_package, which CMake's own clock gives.
cmake_ms() {
  mkdir -p "cmake-$1"
  # shellcheck disable=SC2016
  printf '%s\n' 'cmake_minimum_required(VERSION 3.23)' "project(a $2)" 'string(TIMESTAMP from %s%f)' \
    "find_package($1 REQUIRED)" 'string(TIMESTAMP to %s%f)' 'math(EXPR spent "${to} - ${from}")' \
    'file(APPEND ${LOG} "${spent}\n")' >"cmake-$1/CMakeLists.txt"
  rm -f first again
  for _ in 1 2 3 4 5; do
    rm -rf build
    for log in first again; do
      cmake -G Ninja -S "cmake-$1" -B build -DCMAKE_MODULE_PATH="$REPO/cmake/Modules" -DLOG="$work/$log" >/dev/null
    done
  done
  first=$(jq -s 'sort[2] / 100 | round / 10' first) again=$(jq -s 'sort[2] / 100 | round / 10' again)
}
for languages in C 'C CXX'; do
  cmake_ms MPI "$languages"
  mpi_first=$first mpi_again=$again
  cmake_ms Dftracer "$languages"
  ratio_row "find_package(Dftracer), $languages" "$first" 'find_package(MPI)' "$mpi_first" 1
  ratio_row "... on a reconfigure" "$again" 'find_package(MPI), first configure' "$mpi_first" 0.1
  ratio_row "... on a reconfigure" "$again" 'find_package(MPI), reconfigure' "$mpi_again" -
done

# autoconf_project FOLDER LINE
autoconf_project() {
  mkdir "$1"
  printf '%s\n' 'AC_INIT([a], [1])' AC_PROG_CC "$2" AC_OUTPUT >"$1/configure.ac"
  ACLOCAL_PATH=$REPO/autotools/m4 autoreconf "$1"
}
autoconf_project with DFT_CHECK
autoconf_project without 'AC_CHECK_HEADER([zlib.h]) AC_CHECK_LIB([z], [inflate])'
compare 'configure with DFT_CHECK' with/configure 'with a header and library check for zlib' without/configure -

mkdir meson-mpi
printf '%s\n' "project('a', 'c')" "dependency('mpi')" >meson-mpi/meson.build
compare 'meson setup with the subproject' "meson setup build $REPO/examples/meson_app" "with dependency('mpi')" \
  'meson setup build meson-mpi' - --prepare 'rm -rf build'

compare 'dft-config --write-pc' 'dft-config --write-pc pc' 'its one compile and link' \
  "cc $(dft-config --cflags --libs) $REPO/include/link_test.c" -

# launched WHAT TARGET COMPILER_ARGUMENT...
launched() {
  label=$1 most=$2
  shift 2
  compare "dft-cc, $label" "dft-cc $* -o object.o" 'the compiler alone' "$* $(dft-config --cflags) -o object.o" "$most"
}
touch config.h
launched 'a 100-line C file' - mpicc -O2 -I. -c "$REPO/examples/ior/src/benchmark.c"
launched "a 600-line C file (zlib's gun.c)" 1.05 cc -O2 -c /usr/share/doc/zlib1g-dev/examples/gun.c
launched 'a small C++ file' 1.05 c++ -O2 -c "$REPO/examples/cmake_app/main.cpp"
