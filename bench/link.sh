#!/bin/sh
# The resolver, the adapters and the launcher.
set -eu
. "$(dirname "$0")/lib.sh"
export VIRTUAL_ENV="$DFT_DEPS/venv" XDG_CACHE_HOME="$work/cache"
unset CMAKE_C_COMPILER_LAUNCHER CMAKE_CXX_COMPILER_LAUNCHER
cd "$work"

# ---- The resolver

ask_python='import importlib.util; print(importlib.util.find_spec("dftracer").origin)'
compare 'dft-config --cflags --libs, in a venv' 'dft-config --cflags --libs' \
  "Python's importlib" "$VIRTUAL_ENV/bin/python -c '$ask_python'"
moved=$DFT_DEPS/prefix-moved
compare 'dft-config --cflags --libs, a moved prefix' "dft-config --root $moved --cflags --libs" \
  'ldd of its core' "ldd $moved/lib/libdftracer_core.so"

# ---- The adapters

# time_find_package PACKAGE LANGUAGES: leaves the microseconds inside find_package, by CMake's own
# clock, in PACKAGE.first and PACKAGE.again.
time_find_package() {
  mkdir -p "cmake-$1"
  cat >"cmake-$1/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.23)
project(a $2)
string(TIMESTAMP start %s%f)
find_package($1 REQUIRED)
string(TIMESTAMP end %s%f)
math(EXPR spent "\${end} - \${start}")
file(APPEND \${LOG} "\${spent}\\n")
END
  rm -f "$1.first" "$1.again"
  for _ in $(seq 5); do
    rm -rf build
    for log in "$1.first" "$1.again"; do
      cmake -G Ninja -S "cmake-$1" -B build -DCMAKE_MODULE_PATH="$REPO/cmake/Modules" \
        -DLOG="$work/$log" >/dev/null
    done
  done
}

logged_ms() {
  median <"$1" | jq '. / 1000'
}

for languages in C 'C CXX'; do
  time_find_package MPI "$languages"
  time_find_package Dftracer "$languages"
  row_beside "find_package(Dftracer), $languages" "$(logged_ms Dftracer.first)" \
    'find_package(MPI)' "$(logged_ms MPI.first)" ms
  row_beside '... on a reconfigure' "$(logged_ms Dftracer.again)" \
    'find_package(MPI)' "$(logged_ms MPI.again)" ms
done

# autoconf_project FOLDER LINE
autoconf_project() {
  mkdir "$1"
  printf '%s\n' 'AC_INIT([a], [1])' AC_PROG_CC "$2" AC_OUTPUT >"$1/configure.ac"
  ACLOCAL_PATH=$REPO/autotools/m4 autoreconf "$1"
}
autoconf_project with DFT_CHECK
autoconf_project without 'AC_CHECK_HEADER([zlib.h]) AC_CHECK_LIB([z], [inflate])'
compare 'configure with DFT_CHECK' with/configure \
  'with a header and library check for zlib' without/configure

mkdir meson-mpi
printf '%s\n' "project('a', 'c')" "dependency('mpi')" >meson-mpi/meson.build
compare 'meson setup with the subproject' "meson setup build $REPO/examples/meson_app" \
  "with dependency('mpi')" 'meson setup build meson-mpi' --prepare 'rm -rf build'

compare 'dft-config --write-pc' 'dft-config --write-pc pc' \
  'its one compile and link' "cc $(dft-config --cflags --libs) $REPO/include/link_test.c"

# ---- The launcher

# compare_compile WHAT COMMAND
compare_compile() {
  compare "dft-cc, $1" "dft-cc $2 -o object.o" \
    'the compiler alone' "$2 $(dft-config --cflags) -o object.o"
}
touch config.h
compare_compile 'a 100-line C file' "mpicc -O2 -I. -c $REPO/examples/ior/src/benchmark.c"
compare_compile "a 600-line C file (zlib's gun.c)" \
  'cc -O2 -c /usr/share/doc/zlib1g-dev/examples/gun.c'
compare_compile 'a small C++ file' "c++ -O2 -c $REPO/examples/cmake_app/main.cpp"
