# shellcheck shell=bash
# What the probe's tests share. Faults are made in copies of the real installs.
load ../helpers

export CURRENT=$WHEELS/2.2.0 FIXTURES=$REPO/tests/probe

setup() {
  mkdir "$BATS_TEST_TMPDIR/tmp" "$BATS_TEST_TMPDIR/here"
  export TMPDIR=$BATS_TEST_TMPDIR/tmp
  cd "$BATS_TEST_TMPDIR/here" || return
}

# copy_install FROM TO: a tree of links, so use own_copy before changing a file in it.
copy_install() {
  cp -rs "$(realpath "$1")" "$2"
}

own_copy() {
  cp --remove-destination "$(realpath "$1")" "$1"
}

# cut_file FILE BYTES
cut_file() {
  own_copy "$1"
  truncate -s "$2" "$1"
}

# Marks an ELF file as one for IBM Z, on which these tests do not run.
make_foreign() {
  own_copy "$1"
  printf '\026\000' | dd of="$1" bs=1 seek=18 conv=notrunc status=none
}

# library FILE SOURCE [FLAG]...
library() {
  mkdir -p "$(dirname "$1")"
  cc -shared -fPIC -x c - -o "$1" "-Wl,-soname,${1##*/}" "${@:3}" <<<"$2"
}

# script FILE BODY
script() {
  printf '#!/bin/sh\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

# build ROOT OUTPUT [FLAG]...: app.c, linked with the DFTracer in ROOT by ${COMPILER:-cc}.
build() {
  DFTRACER_ROOT=$1 dft-cc "${COMPILER:-cc}" "$FIXTURES/app.c" -o "$2" "${@:3}"
}

# The same, with DFTracer's own macros in place of the front header's.
build_unsafe() {
  read -ra libraries <<<"$(dft-config --root "$1" --libs)"
  cc -I"$1/dftracer/include" "$FIXTURES/app.c" -o "$2" "${@:3}" "${libraries[@]}"
}

probe() {
  run dft-probe "$@"
}

# assert_reports STATUS HEAD [TEXT]...: HEAD is such as "error[static-link]".
assert_reports() {
  local text
  assert_status "$1" || return
  for text in "${@:2}"; do assert_contains "${output-}" "$text" || return; done
}

# No diagnostic above a note, and no stage that failed or was skipped.
assert_clean() {
  local text
  assert_status 0 || return
  for text in 'error[' 'warning[' FAIL skipped; do
    refute_contains "${output-}" "$text" || return
  done
}

# The help line's text after PREFIX.
help_after() {
  sed -n "s/^  help: $1//p" <<<"${output-}" | head -n 1
}

assert_no_stray_files() {
  assert_equal "$(find "$TMPDIR" . -mindepth 1 -name '*dft-*')" ''
}

# wait_for COMMAND...
wait_for() {
  local _
  for _ in {1..400}; do
    "$@" && return
    sleep 0.05
  done
  fail "still not true: $*"
}

# is_gone PID: an orphan can stay a zombie in a container.
is_gone() {
  ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}
