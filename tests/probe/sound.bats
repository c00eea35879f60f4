#!/usr/bin/env bats
# No false alarm: on a sound install, every command passes without a warning.
load probe

# assert_sound ROOT [CHECK_OPTION]...
assert_sound() {
  probe --root "$@"
  assert_clean
  assert_contains "$output" 'trace    ok       C, C++'
  build "$1" app
  probe binary app
  assert_clean
  probe run -- ./app
  assert_clean
  assert_contains "$output" '1 process, whole; 5 events: 1 application, 4 I/O'
  assert_no_stray_files
}

@test "every reference wheel, with its true release" {
  for version in $(wheel_versions); do
    assert_sound "$WHEELS/$version"
    assert_equal "$(dft-probe list --json --root "$WHEELS/$version" |
      jq -r '.candidates[0].detail')" "$version"
  done
}

@test "a plain pip install, a source prefix and a moved one" {
  assert_sound "$VENV"
  assert_sound "$PREFIX_IN_PLACE" --require mpi
  assert_sound "$PREFIX_MOVED" --require mpi
}

@test "gcc and clang with ld, gold and lld" {
  for root in "$VENV" "$PREFIX_MOVED"; do
    for compiler in gcc clang; do
      for linker in bfd gold lld; do
        LDFLAGS=-fuse-ld=$linker probe --root "$root" --cc "$compiler" --lang c
        assert_clean
        COMPILER=$compiler build "$root" app "-fuse-ld=$linker"
        probe binary app
        assert_clean
      done
    done
  done
}

@test "clang++ is taken as clang's partner, and strict flags raise no alarm" {
  CPPFLAGS='-O2 -Wall -Wextra -Wpedantic -Werror' CFLAGS=-std=c99 CXXFLAGS=-std=c++11 probe \
    --root "$VENV" --cc clang
  assert_clean
  assert_contains "$output" 'C (clang), C++ (clang++)'
}

@test "Open MPI and MPICH, on two ranks" {
  for case in "openmpi $VENV c,c++" "mpich $VENV c" "openmpi $PREFIX_MOVED c"; do
    read -r mpi root languages <<<"$case"
    probe --root "$root" --cc "mpicc.$mpi" --launcher "mpirun.$mpi -n 2" --lang "$languages"
    assert_clean
    assert_contains "$output" ': 2 ranks'
    COMPILER=mpicc.$mpi build "$root" app -DWITH_MPI
    probe binary app
    assert_clean
    probe run -- "mpirun.$mpi" -n 2 ./app
    assert_clean
    assert_contains "$output" '2 processes, all whole'
  done
  assert_no_stray_files
}

@test "a second header on the default path, and a program's own zlib, zstd and libuv" {
  CPATH=$WHEELS/1.0.8/dftracer/include LIBS='-lz -lzstd -luv' probe --root "$VENV" --lang c
  assert_clean
}

@test "paths with spaces and accents" {
  copy_install "$CURRENT" 'my instáll'
  mkdir 'tmp földer'
  ln -s "$(command -v cc)" 'my cc'
  TMPDIR="$PWD/tmp földer" probe --root 'my instáll' --cc './my cc' --lang c
  assert_clean
  cc -DPLAIN "$FIXTURES/app.c" -o 'my app'
  probe run --root 'my instáll' --preload --out 'my träces' -- './my app'
  assert_clean
  assert_equal "${lines[-1]}" "next: dft-report 'my träces'"
}
