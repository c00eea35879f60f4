#!/usr/bin/env bats
# The docs are run: a block marked file=NAME is saved, and each plain sh block is executed, in order.
load ../helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cmake --install "$DFT_BUILD" --prefix kit >/dev/null
  export PATH=$PWD/kit/bin:$PATH VIRTUAL_ENV=$VENV
  mkdir project
  cd project || return
  cp "$REPO/examples/make_app/greet.c" app.c
}

# follow PAGE [EVENT]
follow() {
  # shellcheck disable=SC2016
  awk '/^```/ { to = $0 == "```sh" ? "../script" : sub(/.* file=/, "") ? $0 : ""; next } to { print >to }' "$REPO/$1"
  sed 's/ && /\n/g' ../script | sh -ex
  assert_traced "$(dirname "$(find traces -name '*.pfw*' -print -quit)")" "${2:-save_greeting}"
}

@test "README.md" {
  sed '/DFTRACER_\|dftracer.h/d; s/^int main(void) {/#include <mpi.h>\n&\n  MPI_Init(0, 0);/; s/return saved ? 0/MPI_Finalize();\n  &/' \
    "$REPO/examples/make_app/greet.c" >app.c
  echo 'app:' >Makefile
  follow README.md
  grep -q save_greeting report.html
}

@test "docs/cmake.md" { follow docs/cmake.md; }
@test "docs/autoconf.md" { follow docs/autoconf.md; }
@test "docs/meson.md" { follow docs/meson.md; }
@test "docs/pkg-config.md" { follow docs/pkg-config.md; }
@test "docs/make.md" { follow docs/make.md; }
@test "docs/config.md" { follow docs/config.md; }
@test "docs/cc.md" { follow docs/cc.md; }

@test "each of the README's one-line integrations is in the example of its page" {
  grep -E '^\| \[(CMake|Autoconf|Meson|pkg-config|Make)\]' "$REPO/README.md" >rows
  assert_equal "$(wc -l <rows)" 5
  # shellcheck disable=SC2016
  while IFS= read -r row; do
    example=$(sed -n '/^```./,/^```$/p' "$REPO/$(grep -o 'docs/[a-z-]*\.md' <<<"$row")")
    while IFS= read -r code; do assert_contains "$example" "${code//\`/}"; done < <(grep -o '`[^`]*`' <<<"$row")
  done <rows
}

@test "the README's support table lists the wheels that the link table tests, and the README is short" {
  assert_equal "$(sed -n 's/^| Wheels \([^|]*\) |.*/\1/p' "$REPO/README.md" | tr -d , | xargs)" "$(wheel_versions | xargs)"
  [ "$(wc -l <"$REPO/README.md")" -le 150 ]
}

@test "every link between pages leads to a file" {
  for page in "$REPO"/{README.md,CHANGELOG.md,docs/*.md}; do
    while IFS= read -r link; do
      [ -e "$(dirname "$page")/$link" ] || fail "$page links to $link"
    done < <(grep -oP '\]\(\K(?!http)[^)#]+' "$page")
  done
}

@test "scripts/demo ends with a report on two ranks" {
  unset VIRTUAL_ENV
  run -0 "$REPO/scripts/demo"
  assert_contains "$output" verified
  assert_contains "$output" posix_transfer
  assert_equal "$(find "$DFT_BUILD/demo/traces" -name '*.pfw*' | wc -l)" 2
}
