#!/usr/bin/env bats
# Each example builds, installs and runs, with DFTracer and without.
load ../helpers

setup_file() {
  cp -r "$REPO/examples/ior" "$BATS_FILE_TMPDIR"
  ACLOCAL_PATH=$REPO/autotools/m4 autoreconf -i "$BATS_FILE_TMPDIR/ior"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export CFLAGS='-O2 -Wall -Wextra -Werror' CXXFLAGS='-O2 -Wall -Wextra -Werror'
}

install_ior() (
  mkdir build && cd build || return
  # Autoconf's own tests do not pass under -Werror.
  "$BATS_FILE_TMPDIR/ior/configure" --prefix="$BATS_TEST_TMPDIR/p" CFLAGS= CC=mpicc.openmpi
  make install CFLAGS="$CFLAGS"
)
install_cmake() {
  cmake -G Ninja -B build -S "$REPO/examples/cmake_app" -DCMAKE_MODULE_PATH="$REPO/cmake/Modules" \
    -DCMAKE_INSTALL_PREFIX="$PWD/p"
  ninja -C build install
}
install_meson() {
  meson setup build "$REPO/examples/meson_app" --prefix="$PWD/p"
  meson install -C build
}
install_make() {
  cp -r "$REPO/examples/make_app" build
  make -C build install PREFIX="$PWD/p"
}

# both_ways EXAMPLE PROGRAM EVENT
both_ways() {
  "install_$1"
  run_traced off "$PWD/p/bin/$2"
  run ! compgen -G 'off/*.pfw*'
  rm -r build p
  VIRTUAL_ENV=$VENV "install_$1"
  run_traced on "$PWD/p/bin/$2"
  assert_traced on "$3"
}

# two_ranks FOLDER ARGUMENT...: Open MPI's launcher alone gets the little that it needs of an
# environment.
two_ranks() {
  run_traced "$1" PATH=/usr/bin:/bin /usr/bin/mpirun.openmpi --allow-run-as-root --oversubscribe \
    -n 2 "$PWD/p/bin/mini-ior" -b 1m -t 256k "${@:2}"
}

@test "the CMake example" { both_ways cmake notes journal_append; }
@test "the Meson example" { both_ways meson greet save_greeting; }
@test "the Make example" { both_ways make greet save_greeting; }

@test "the MPI example traces each transfer of both ranks, through both backends" {
  VIRTUAL_ENV=$VENV install_ior
  for api in posix mpiio; do
    for layout in -k -F; do
      run -0 two_ranks $api$layout -a $api $layout
      assert_contains "$output" verified
      assert_traced $api$layout ${api}_transfer
      assert_equal "$(grep -hc "\"name\":\"${api}_transfer\"" $api$layout/*.pfw | xargs)" '8 8'
    done
  done
  cmp posix-k/testFile mpiio-k/testFile
  assert_equal "$(stat -c %s posix-k/testFile)" $((2 << 20))
  dft-annotate check "$REPO/examples"
}

@test "the MPI example works without DFTracer, and sees wrong data" {
  install_ior
  run -0 two_ranks run
  assert_contains "$output" verified
  run -1 two_ranks run -k -o /dev/zero
  assert_contains "$output" 'wrong data at offset'
}
