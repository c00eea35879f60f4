#!/usr/bin/env bats
# The link table. Each case goes through all five routes, in C and C++.
load ../helpers
load routes

setup_file() { prepare_project; }
setup() { enter_project; }

# copy_wheel VERSION FOLDER
copy_wheel() {
  mkdir -p "$2"
  cp -a "$WHEELS/$1"/*dftracer* "$2"
}

@test "wheel 1.0.8" { every_route_works "$WHEELS/1.0.8"; }
@test "wheel 1.0.11" { every_route_works "$WHEELS/1.0.11"; }
@test "wheel 1.0.15.dev0" { every_route_works "$WHEELS/1.0.15.dev0"; }
@test "wheel 2.0.0" { every_route_works "$WHEELS/2.0.0"; }
@test "wheel 2.0.2" { every_route_works "$WHEELS/2.0.2"; }
@test "wheel 2.0.3" { every_route_works "$WHEELS/2.0.3"; }
@test "wheel 2.1.0" { every_route_works "$WHEELS/2.1.0"; }
@test "wheel 2.1.0.post21" { every_route_works "$WHEELS/2.1.0.post21"; }
@test "wheel 2.1.1.post45" { every_route_works "$WHEELS/2.1.1.post45"; }
@test "wheel 2.2.0" { every_route_works "$WHEELS/2.2.0"; }
@test "wheel 2.2.0.post8.dev0" { every_route_works "$WHEELS/2.2.0.post8.dev0"; }

@test "the table has every reference wheel" {
  assert_equal "$(sed -n 's/^@test "wheel \([^"]*\)".*/\1/p' "$BATS_TEST_FILENAME")" \
    "$(wheel_versions)"
}

@test "a plain pip install, found through the active venv, beside its own zlib, zstd and libuv" {
  ls "$VENV"/lib/python*/site-packages/dftracer/{include/zstd.h,lib64/libuv.so.1}
  VIRTUAL_ENV=$VENV every_route_works
}

@test "a source prefix with Open MPI" {
  CC=mpicc.openmpi CXX=mpicxx.openmpi every_route_works "$PREFIX_IN_PLACE"
}
@test "a moved source prefix" { every_route_works "$PREFIX_MOVED"; }

@test "a moved prefix with its dependencies in prefixes of their own, linked by gold" {
  mkdir -p ../dftracer ../brahma/lib ../gotcha/lib64
  cp -a "$PREFIX_MOVED"/{include,lib} ../dftracer
  mv ../dftracer/lib/libbrahma.* ../brahma/lib
  mv ../dftracer/lib/libgotcha.* ../gotcha/lib64
  CMAKE_PREFIX_PATH=$BATS_TEST_TMPDIR/brahma:$BATS_TEST_TMPDIR/gotcha LDFLAGS=-fuse-ld=gold \
    every_route_works "$BATS_TEST_TMPDIR/dftracer"
}

@test "clang, at its default standard, and lld with a 1.0 wheel" {
  CC=clang CXX=clang++ LDFLAGS=-fuse-ld=lld every_route_works "$WHEELS/1.0.8"
}

@test "clang and lld with a moved prefix" {
  CC=clang CXX=clang++ LDFLAGS=-fuse-ld=lld every_route_works "$PREFIX_MOVED"
}

@test "another DFTracer's headers on the default include path and in CPATH" {
  for folder in default cpath; do
    mkdir -p ../$folder/dftracer/core/common
    for header in dftracer.h core/common/{constants,datastructure}.h; do
      echo '#error the wrong header' >"../$folder/dftracer/$header"
    done
  done
  CPATH=$BATS_TEST_TMPDIR/cpath C_INCLUDE_PATH=$BATS_TEST_TMPDIR/default \
    CPLUS_INCLUDE_PATH=$BATS_TEST_TMPDIR/default every_route_works "$WHEELS/2.0.2"
}

@test "a venv inside the source tree, with its libraries in LIBRARY_PATH" {
  copy_wheel 2.2.0 .venv/lib/python3.13/site-packages
  LIBRARY_PATH=$PWD/.venv/lib/python3.13/site-packages/dftracer.libs every_route_works
}

@test "a space and an accent in the path: carried, or refused in favour of a link" {
  copy_wheel 2.2.0 "../my café (1)"
  ROUTES='cmake meson make' every_route_works "$BATS_TEST_TMPDIR/my café (1)"
  ROUTES='autoconf pkgconfig' every_route_stops "$BATS_TEST_TMPDIR/my café (1)" 'holds a space' \
    'symbolic link'
  ln -s "my café (1)" ../café
  ROUTES='autoconf pkgconfig' every_route_works "$BATS_TEST_TMPDIR/café"
}

@test "DFTRACER_RPATH=no leaves the rpath out" {
  export DFTRACER_RPATH=no VIRTUAL_ENV=$VENV
  for route in $ROUTES; do
    "configure_$route"
    "install_$route"
    run -0 readelf -d "$BATS_TEST_TMPDIR/$route/bin/app_c"
    assert_contains "$output" libdftracer_core
    refute_contains "$output" dftracer.libs
  done
}

@test "a link to the package folder" {
  ln -s "$WHEELS/2.2.0/dftracer" ../linked
  ROUTES='make' every_route_works "$BATS_TEST_TMPDIR/linked"
}

# link_files FROM TO: real folders, and a link for each file, as uv and Spack make them.
link_files() {
  mkdir -p "$2"
  cp -rs "$1"/. "$2"
}

@test "the kit and a wheel as uv links them, file by file, into a cache with scattered folders" {
  cmake --install "$DFT_BUILD" --prefix ../cache/data
  mv ../cache/data/bin ../cache/scripts
  env=$BATS_TEST_TMPDIR/env KIT=$BATS_TEST_TMPDIR/env/share/dftracer-kit
  link_files "$BATS_TEST_TMPDIR/cache/data" "$env"
  link_files "$BATS_TEST_TMPDIR/cache/scripts" "$env/bin"
  link_files "$WHEELS/2.2.0" "$env/lib/python3.13/site-packages"
  ln -sfn "$KIT/meson" subprojects/dftracer
  PATH=$env/bin:$PATH DFT_CONFIG=$env/bin/dft-config VIRTUAL_ENV=$env every_route_works
  assert_contains "$(ldd ../make/bin/app_c)" "$env/lib/python3.13/site-packages/dftracer.libs/"
}

@test "a Spack view gives the program DFTracer, and none of the view's other libraries" {
  cmake --install "$DFT_BUILD" --prefix ../kit
  view=$BATS_TEST_TMPDIR/view KIT=$BATS_TEST_TMPDIR/view/share/dftracer-kit
  link_files "$BATS_TEST_TMPDIR/kit" "$view"
  link_files "$PREFIX_IN_PLACE" "$view"
  ln -s "$WHEELS/2.2.0/dftracer/lib64/libuv.so.1" "$view/lib"
  ln -sfn "$KIT/meson" subprojects/dftracer
  PATH=$view/bin:$PATH DFT_CONFIG=$view/bin/dft-config every_route_works "$view"
  assert_equal "$("$view/bin/dft-config" --prefix)" "$view"
}

@test "a prefix with only the versioned libraries, second in a list of roots" {
  mkdir ../runtime
  cp -a "$PREFIX_MOVED"/{include,lib} ../runtime
  rm ../runtime/lib/lib{dftracer_core,brahma,gotcha}.so
  every_route_works "/nowhere:$BATS_TEST_TMPDIR/runtime"
}

@test "after an upgrade that keeps old file times, CMake and Meson configure and compile again" {
  copy_wheel 2.0.2 ../site
  for route in cmake meson; do
    ROOT=$BATS_TEST_TMPDIR/site "configure_$route"
    ninja -C "build-$route" app_c
  done
  rm -r ../site
  copy_wheel 2.0.0 ../site
  find ../site -exec touch -d 2020-01-01 {} +
  for route in cmake meson; do
    run -0 ninja -C "build-$route" -v app_c
    assert_contains "$output" '/app.c'
    run_traced "../run/$route" "$PWD/build-$route/app_c"
    assert_traced "../run/$route" save
  done
}

@test "a wrapper of the other MPI stops" {
  CC=mpicc.mpich CXX=mpicxx.mpich ROUTES='cmake autoconf meson' \
    every_route_stops "$PREFIX_IN_PLACE" 'two MPI libraries'
}

@test "a wrong root stops" {
  every_route_stops "$BATS_TEST_TMPDIR/typo" wrong-root 'no such folder' help:
}

@test "pydftracer alone stops" {
  mkdir -p ../site/dftracer
  cp -a "$VENV"/lib/python*/site-packages/dftracer/python ../site/dftracer
  every_route_stops "$BATS_TEST_TMPDIR/site" python-only 'pip install dftracer'
}

@test "a header with no library stops" {
  mkdir ../half
  cp -a "$WHEELS/2.2.0/dftracer/include" ../half
  every_route_stops "$BATS_TEST_TMPDIR/half" library-missing 'development files'
}

@test "too old a version stops" {
  MIN_VERSION=2.1 every_route_stops "$WHEELS/2.0.3" '2\.0\.3' '2\.1'
}

@test "a comma or a colon in the path stops" {
  ln -s "$WHEELS/2.2.0" ../a,b
  ln -s "$WHEELS/2.2.0" ../a:b
  every_route_stops "$BATS_TEST_TMPDIR/a,b" unusable-path 'a comma' 'symbolic link'
  every_route_stops "$BATS_TEST_TMPDIR/a:b" unusable-path 'a colon' 'symbolic link'
}

@test "a cut library fails each adapter's own link test" {
  copy_wheel 2.2.0 ../cut
  truncate -s 4096 ../cut/dftracer.libs/libdftracer_core-*
  ROUTES='cmake autoconf meson pkgconfig' \
    every_route_stops "$BATS_TEST_TMPDIR/cut" link-failed dft-probe
}
