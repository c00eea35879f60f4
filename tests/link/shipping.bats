#!/usr/bin/env bats
# The recipes of docs/shipping.md, taken from the page. Each library is installed, its trees are
# deleted, and a program is built against it with no kit at hand.
load ../helpers
load routes

SOURCES=$REPO/tests/link/library

# Makes a project in public/ROUTE and private/ROUTE for each recipe.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  mkdir -p public/{cmake,autoconf,meson,make,pkgconfig,python}
  # shellcheck disable=SC2016
  awk '/^```/ { to = sub(/.* file=/, "") ? "public/" $0 : ""; next } to { print >to }' \
    "$REPO/docs/shipping.md"
  sed '/^include /{r public/pkgconfig/lines.mk'$'\n''d}' public/make/Makefile \
    >public/pkgconfig/Makefile
  for route in $ROUTES; do
    cp "$SOURCES"/store.[ch] "public/$route"
    [ "$route" = pkgconfig ] || dft-probe vendor "public/$route"
  done
  autoreconf -i public/autoconf
  cp -a public private
  cd private || return
  sed -i '1i #define STORE_PRIVATE' ./*/store.h
  sed -i 's/PUBLIC \(..Dftracer\)/PRIVATE \1/' cmake/CMakeLists.txt
  sed -i '/^install_subdir/d; s/generate(store.*/generate(store)/' meson/meson.build
  sed -i 's| -I[^ ]*/dftracer-kit/store"\?||; s/-lstore /-lstore\nLibs.private: /' \
    ./*/store.pc.in {make,pkgconfig}/Makefile
  sed -i '/include\/dftracer-kit/d; s/ headers$//' {make,pkgconfig}/Makefile
  sed -i '/^install-data-local/,$d' autoconf/Makefile.am
  (cd autoconf && automake)
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export CFLAGS=-O0 XDG_CACHE_HOME=$PWD/trees/cache
  P=$PWD/installed CMAKE=cmake
}

# Each ship_ROUTE builds and installs a library of the kind $1, static or shared.
ship_cmake() {
  "$CMAKE" -G Ninja -B ../build -DCMAKE_INSTALL_PREFIX="$P" \
    -DBUILD_SHARED_LIBS="$([ "$1" = static ] || echo ON)"
  ninja -C ../build install
}
ship_autoconf() {
  mkdir ../build
  cd ../build || return
  ../source/configure --prefix="$P" --disable-{static,shared,dependency-tracking} "--enable-$1" \
    --cache-file="$BATS_TEST_TMPDIR/config.cache"
  make install
}
ship_meson() {
  meson setup ../build --prefix="$P" --libdir=lib --default-library="$1"
  meson install -C ../build
}
ship_make() {
  local -A suffixes=([static]=a [shared]=so)
  make install PREFIX="$P" LIBRARY="libstore.${suffixes[$1]}"
}
ship_pkgconfig() {
  dft-config --optional --write-pc pc
  PKG_CONFIG_PATH=$PWD/pc ship_make "$1"
}

# ship ROUTE USE KIND ROOT
ship() {
  rm -rf "$P" run use
  mkdir trees
  cp -a "$BATS_FILE_TMPDIR/$2/$1" trees/source
  (cd trees/source && DFTRACER_ROOT=$4 "ship_$1" "$3")
  rm -rf trees
  assert_equal "$(find "$P" -xtype l)$(grep -rlIF -e "$PWD/trees" -e "$REPO" "$P")" ''
  [ "$2" = public ] || [ ! -e "$P/include/dftracer-kit" ]
}

# use_by_cmake PACKAGE_FOLDER
use_by_cmake() {
  mkdir -p user
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(use C)' \
    'find_package(store REQUIRED)' "add_executable(use $SOURCES/use.c)" \
    'target_link_libraries(use PRIVATE store)' 'install(TARGETS use DESTINATION .)' \
    >user/CMakeLists.txt
  "$CMAKE" -G Ninja -S user -B user/build -Dstore_DIR="$1" -DCMAKE_INSTALL_PREFIX="$PWD" \
    -DCMAKE_INSTALL_RPATH="$([ ! -e "$P/lib/libstore.so" ] || echo "$P/lib")"
  ninja -C user/build install
}

# use_by_pc KIND
use_by_pc() {
  # shellcheck disable=SC2046
  cc "$SOURCES/use.c" -o use -Wl,-rpath,"$P/lib" \
    $(PKG_CONFIG_PATH=$P/lib/pkgconfig pkg-config --cflags --libs \
      $([ "$1" = shared ] || echo --static) store)
}

# assert_use_works USE ROOT
assert_use_works() {
  assert_sound_rpath use
  run_traced run "$PWD/use"
  if [ "$2" = no ]; then
    assert_equal "$(ls run)" data
    refute_contains "$(ldd use)" libdftracer
  else
    assert_traced run store_save
    [ "$1" = private ] || assert_traced run store_save_twice
  fi
}

# recipe_works ROUTE ROOT [USE/KIND]...
recipe_works() {
  local route=$1 root=$2 variant
  shift 2
  [ $# -gt 0 ] || set -- {public,private}/{static,shared}
  for variant in "$@"; do
    echo "== $variant"
    ship "$route" "${variant%/*}" "${variant#*/}" "$root"
    if [ "$route" = cmake ]; then
      use_by_cmake "$P/lib/cmake/store"
      assert_use_works "${variant%/*}" "$root"
      rm -r use run
    fi
    use_by_pc "${variant#*/}"
    assert_use_works "${variant%/*}" "$root"
  done
}

@test "CMake" { recipe_works cmake "$VENV"; }
@test "Autoconf" { recipe_works autoconf "$VENV"; }
@test "Meson" { recipe_works meson "$VENV"; }
@test "Make" { recipe_works make "$VENV"; }
@test "pkg-config" { recipe_works pkgconfig "$VENV"; }

@test "CMake, off" { recipe_works cmake no; }
@test "Autoconf, off" { recipe_works autoconf no; }
@test "Meson, off" { recipe_works meson no; }
@test "Make, off" { recipe_works make no; }
@test "pkg-config, off" { recipe_works pkgconfig no; }

@test "a static library hands on the dependencies of a moved prefix" {
  for route in $ROUTES; do recipe_works "$route" "$PREFIX_MOVED" private/static; done
}

@test "the oldest and newest CMake" {
  for CMAKE in "$DFT_DEPS"/build-systems/cmake-*/cmake/data/bin/cmake; do
    rm -rf user
    recipe_works cmake "$WHEELS/2.0.0" public/static
  done
}

@test "the copied headers of every wheel stand alone, in C and C++" {
  for version in $(wheel_versions); do
    dft-config --root "$WHEELS/$version" --copy-headers "$version"
    for language in c c++; do
      cc -x $language -Wall -Werror -fsyntax-only -I"$version" "$SOURCES/store.c"
    done
  done
  dft-config --root "$VENV" --copy-headers venv
  [ ! -e venv/dftracer/utils ]
}

@test "export(EXPORT) serves from the build tree; with no export, no headers are installed" {
  for root in no "$VENV"; do
    rm -rf run user use # CMake would not replace a file that is less than a second older.
    cmake -G Ninja -S "$BATS_FILE_TMPDIR/public/cmake" -B build -DDftracer_ROOT="$root"
    ninja -C build
    use_by_cmake "$PWD/build"
    assert_use_works public "$root"
  done
  cp -a "$BATS_FILE_TMPDIR/public/cmake" unexported
  sed -i '/^install(EXPORT\|^export/d' unexported/CMakeLists.txt
  (cd unexported && rm -r ../build && DFTRACER_ROOT=$VENV ship_cmake static)
  assert_equal "$(ls "$P/include")" store.h
}

@test "switching DFTracer on or off replaces CMake's installed headers, whatever their times" {
  cp -a "$BATS_FILE_TMPDIR/public/cmake" source
  find source -exec touch -d 2020-01-01 {} +
  header=stage/usr/include/dftracer-kit/store/dftracer/dftracer.h
  for root in no "$VENV" no; do
    cmake -G Ninja -S source -B build -DDftracer_ROOT="$root" -DCMAKE_INSTALL_PREFIX=/usr
    DESTDIR=$PWD/stage ninja -C build install
    dft-config --root "$root" --optional --copy-headers expected
    diff -I 'SPDX-License' expected/dftracer/dftracer.h "$header"
  done
  [ "$header" -nt source/store.h ] # So that the library's users compile again.
}

@test "Dftracer_ANNOTATIONS may stand inside a generator expression" {
  cp -a "$BATS_FILE_TMPDIR/private/cmake" source
  # shellcheck disable=SC2016
  sed -i 's/..Dftracer_ANNOTATIONS./$<IF:$<BOOL:ON>,&,m>/' source/CMakeLists.txt
  (cd source && DFTRACER_ROOT=$PREFIX_MOVED ship_cmake static)
  rm -r source build
  use_by_cmake "$P/lib/cmake/store"
  assert_use_works private "$PREFIX_MOVED"
}

@test "the Make and pkg-config recipes carry a space and an accent in the source and the prefix" {
  prefix="$PWD/my café"
  for route in make pkgconfig; do
    cp -a "$BATS_FILE_TMPDIR/public/$route" 'my sourcé'
    (cd 'my sourcé' && P=$prefix DFTRACER_ROOT=$VENV "ship_$route" static)
    rm -r 'my sourcé'
    PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs store |
      LC_ALL=C xargs cc "$SOURCES/use.c" -o use
    assert_use_works public "$VENV"
    rm -r "$prefix" run
  done
}

@test "a .la file hands DFTracer on, from a convenience library and once installed" {
  cp -a "$BATS_FILE_TMPDIR/private/autoconf" source
  cp "$SOURCES/use.c" source
  sed -i 's/^DFT_CHECK/&([], [:], [:])/' source/configure.ac
  cat >source/Makefile.am <<'END'
noinst_LTLIBRARIES = libinner.la
libinner_la_SOURCES = store.c
libinner_la_CPPFLAGS = $(DFTRACER_CPPFLAGS)
libinner_la_LDFLAGS = $(DFTRACER_LDFLAGS)
libinner_la_LIBADD = $(DFTRACER_LIBS)
lib_LTLIBRARIES = libstore.la
libstore_la_SOURCES =
libstore_la_LIBADD = libinner.la
bin_PROGRAMS = use
use_LDADD = libinner.la
END
  autoreconf source
  (cd source && DFTRACER_ROOT=$PREFIX_MOVED ship_autoconf static)
  cp build/libtool source/store.h .
  rm -r source build
  cp "$P/bin/use" .
  assert_use_works private "$PREFIX_MOVED"
  rm -r use run
  ./libtool --mode=link cc -I. "$SOURCES/use.c" "$P/lib/libstore.la" -o use
  assert_use_works private "$PREFIX_MOVED"
}

# module_imports SITE MODULE: with DFTracer beside it, and nowhere that it was during the build.
module_imports() {
  cp -a "$WHEELS"/2.2.0/dftracer.libs "$1"
  assert_sound_rpath "$(find "$1" -name '_store*.so')"
  refute_contains "$(readelf -d "$(find "$1" -name '_store*.so')")" build-env
  rm -rf run
  run_traced run PYTHONPATH="$PWD/$1" "$(python3 -c 'import sys; print(sys.executable)')" \
    -c "import $2"
  assert_traced run store_save
}

@test "a Python extension that pip builds in isolation finds DFTracer beside it" {
  mkdir project
  cp "$BATS_FILE_TMPDIR/public/python/pyproject.toml" "$SOURCES"/{store.[ch],module.c} project
  cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18...3.31)
project(store C)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Dftracer REQUIRED)
add_library(store STATIC store.c)
set_target_properties(store PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(store PUBLIC dftracer::annotations)
python_add_library(_store MODULE WITH_SOABI module.c)
target_link_libraries(_store PRIVATE store)
install(TARGETS _store DESTINATION store/native)
END
  dft-probe vendor project
  "$DFT_DEPS/tools/bin/pip" install --no-deps --target site ./project
  module_imports site store.native._store
}

@test "in a wheel's build environment, Meson and --lines give one rpath, and other routes stop" {
  mkdir -p pip-build-env-x/site project/subprojects by-meson by-lines/store
  cp -a "$WHEELS"/2.2.0/*dftracer* pip-build-env-x/site
  export DFTRACER_ROOT=$PWD/pip-build-env-x/site
  python_headers=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')

  ln -s "$REPO/meson" project/subprojects/dftracer
  cp "$SOURCES"/{store.[ch],module.c} project
  printf '%s\n' "project('store', 'c')" \
    "shared_module('_store', 'store.c', 'module.c', c_args: '-I$python_headers'," \
    "name_prefix: '', dependencies: dependency('dftracer'), install: true," \
    "install_dir: '$PWD/by-meson')" >project/meson.build
  meson setup build project
  meson install -C build
  mapfile -t flags < <(dft-config --cflags --libs --lines)
  cc -shared -fPIC "${flags[@]}" -I"$python_headers" project/*.c -o by-lines/store/_store.so

  for command in 'dft-config --libs' 'dft-config --write-pc pc' \
    "$BATS_FILE_TMPDIR/public/autoconf/configure"; do
    # shellcheck disable=SC2086
    run -1 $command
    assert_contains "$output" 'use dft-config --lines'
  done
  rm -r pip-build-env-x
  module_imports by-meson _store
  module_imports by-lines store._store
}
