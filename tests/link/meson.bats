#!/usr/bin/env bats
# What Meson users expect of the subproject, beyond the link table.
load ../helpers

EXAMPLE=$REPO/examples/meson_app

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "the oldest and newest Meson build the example against a moved prefix, without a warning" {
  for release in "$DFT_DEPS"/build-systems/meson-*; do
    rm -rf build p run
    export PYTHONPATH=$release
    "$release/bin/meson" setup build "$EXAMPLE" --fatal-meson-warnings --prefix="$PWD/p" \
      -Ddftracer:DFTRACER_ROOT="$PREFIX_MOVED"
    "$release/bin/meson" install -C build
    run_traced run "$PWD/p/bin/greet"
    assert_traced run save_greeting
  done
}

@test "a build folder keeps its install without the venv, and follows its options" {
  VIRTUAL_ENV=$WHEELS/2.0.3 meson setup build "$EXAMPLE"
  run -0 meson setup --reconfigure build "$EXAMPLE"
  assert_contains "$output" 'DFTracer: 2.0.3'
  run -0 meson setup --reconfigure build "$EXAMPLE" -Ddftracer:DFTRACER_ROOT="$WHEELS/2.1.0"
  assert_contains "$output" 'DFTracer: 2.1.0'
  run -0 meson setup --reconfigure build "$EXAMPLE" -Ddftracer:tracing=disabled
  assert_contains "$output" 'DFTracer: off'
}

@test "tracing=enabled stops without DFTracer" {
  run -1 meson setup build "$EXAMPLE" -Ddftracer:tracing=enabled
  assert_contains "$output" '[not-found]'
  DFTRACER_ROOT=no run -1 meson setup build "$EXAMPLE" -Ddftracer:tracing=enabled
}

@test "the top project's venv is found from a nested subproject" {
  mkdir -p third/party/inner
  ln -s "$REPO/meson" third/party/dftracer
  ln -s "$VENV" .venv
  echo "project('top', 'c', subproject_dir: 'third/party')"$'\n'"subproject('inner')" >meson.build
  echo "project('inner', 'c')"$'\n'"subproject('dftracer')"$'\n'"dependency('dftracer')" \
    >third/party/inner/meson.build
  meson setup build
}

@test "dependency('dftracer') alone finds the subproject, and DFTRACER_RPATH=no drops the rpath" {
  mkdir subprojects
  ln -s "$REPO/meson" subprojects/dftracer
  cp "$EXAMPLE/greet.c" greet.cpp
  printf '%s\n' "project('a', 'cpp')" \
    "executable('greet', 'greet.cpp', dependencies: dependency('dftracer'), install: true)" \
    >meson.build
  meson setup build --prefix="$PWD/p" -Ddftracer:DFTRACER_ROOT="$VENV" -Ddftracer:DFTRACER_RPATH=no
  meson install -C build
  run -0 readelf -d p/bin/greet
  assert_contains "$output" libdftracer_core
  refute_contains "$output" dftracer.libs
}

@test "a cross build says that it skipped the run" {
  printf '%s\n' '[binaries]' "c = 'cc'" '[properties]' 'needs_exe_wrapper = true' >cross.ini
  run -0 meson setup build "$EXAMPLE" --cross-file cross.ini -Ddftracer:DFTRACER_ROOT="$VENV"
  assert_contains "$output" 'run test skipped'
}
