#!/usr/bin/env bats
# The docs are run, in order: a block marked file=NAME is saved, and a plain sh block is executed.
load ../helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cmake --install "$DFT_BUILD" --prefix kit >/dev/null
  export PATH=$PWD/kit/bin:$PATH VIRTUAL_ENV=$VENV
  mkdir project
  cd project || return
  cp "$REPO/examples/make_app/greet.c" app.c
}

# run_page PAGE
run_page() {
  # shellcheck disable=SC2016
  awk '
    $0 == "```sh" { target = "../script"; next }
    /^```.* file=/ { target = $0; sub(/.* file=/, "", target); next }
    /^```/ { target = ""; next }
    target { print >target }' "$REPO/$1"
  sed 's/ && /\n/g' ../script | sh -ex
}

# follow PAGE: its commands leave a trace of app.c.
follow() {
  run_page "$1"
  assert_traced "$(dirname "$(find traces -name '*.pfw*' -print -quit)")" save_greeting
}

# assert_shown PAGE TEXT: the command just run printed TEXT, and the page says that it does.
assert_shown() {
  assert_contains "$output" "$2"
  assert_contains "$(<"$REPO/$1")" "$2"
}

# reported FOLDER FILTER: one value from the report on those traces.
reported() {
  dft-report --json "$1" | jq -r "$2"
}

@test "README.md" {
  sed -e '/DFTRACER_\|dftracer.h/d' \
    -e 's/^int main(void) {/#include <mpi.h>\n&\n  MPI_Init(0, 0);/' \
    -e 's/return saved ? 0/MPI_Finalize();\n  &/' \
    "$REPO/examples/make_app/greet.c" >app.c
  echo 'app:' >Makefile
  follow README.md
  grep -q save_greeting report.html
}

# Counts are asserted and times are not, since a loaded machine changes only the times.
@test "the tutorial reaches its finding, and its change removes the finding" {
  ln -s "$REPO/examples" .
  HOME=$PWD run -0 run_page docs/tutorial.md
  assert_shown docs/tutorial.md 'C, C++: its own event, its tag and a POSIX event'
  assert_shown docs/tutorial.md 'Complete: 2 processes, all whole'
  assert_shown docs/tutorial.md 'small-requests in posix_transfer (src/posix.c:24)'
  assert_shown docs/tutorial.md 'mini-ior/testFile: 262,144 writes of 256 B on average'
  assert_shown docs/tutorial.md 'Against the baseline'
  cd mini-ior
  grep -q posix_transfer before.html
  assert_equal "$(reported after '.findings | any(.name == "small-requests")')" false
  dft-report after --baseline before --json >comparison.json
  assert_equal "$(jq -c '.comparison.functions[] | select(.name == "pwrite") |
    [.baseline.calls, .run.calls]' comparison.json)" '[262144,64]'
}

@test "docs/python.md traces a plain script, decorated functions and a pool's workers" {
  PATH=$VENV/bin:$PATH PYTHONDONTWRITEBYTECODE=1 run -0 run_page docs/python.md
  assert_shown docs/python.md 'data/sample*.bin: 131,072 writes of 64 B on average'
  local samples='[.files[] | select(.path | test("/data/sample"))]'
  local bytes=$((8 * 1024 * 1024))
  assert_equal "$(reported traces/prepare "$samples | map(.bytes_written) | add")" $bytes
  assert_equal "$(reported traces/train '.functions[] | select(.name == "load") | .calls')" 8
  dft-report --folded traces/train | grep -q 'epoch;load;read '
  assert_equal "$(reported traces/workers "$samples | map(.bytes_read) | add")" $bytes
  assert_equal "$(reported traces/workers .verdict)" Complete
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
    while IFS= read -r code; do
      assert_contains "$example" "${code//\`/}"
    done < <(grep -o '`[^`]*`' <<<"$row")
  done <rows
}

@test "the README's support table lists the wheels that are tested, and the README is short" {
  listed=$(sed -n 's/^| Wheels \([^|]*\) |.*/\1/p' "$REPO/README.md" | tr -d , | xargs)
  assert_equal "$listed" "$(wheel_versions | xargs)"
  [ "$(wc -l <"$REPO/README.md")" -le 150 ]
}

# anchors PAGE: its headings, spelled as in a link.
anchors() {
  sed -n 's/^#\+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

@test "every link between pages leads to a file, and to a heading if it names one" {
  for page in "$REPO"/{README.md,CHANGELOG.md,docs/*.md}; do
    while IFS='#' read -r file heading; do
      target=$(dirname "$page")/${file:-$(basename "$page")}
      [ -e "$target" ] || fail "$page links to $file"
      if [ -n "$heading" ]; then
        anchors "$target" | grep -qxF "$heading" || fail "$page links to $file#$heading"
      fi
    done < <(grep -oP '\]\(\K(?!http)[^)]+' "$page")
  done
}

@test "the README links every page of the manual" {
  for page in "$REPO"/docs/*.md; do
    assert_contains "$(<"$REPO/README.md")" "(docs/$(basename "$page")"
  done
}

@test "scripts/demo ends with a report on two ranks" {
  unset VIRTUAL_ENV
  run -0 "$REPO/scripts/demo"
  assert_contains "$output" verified
  assert_contains "$output" posix_transfer
  assert_equal "$(find "$DFT_BUILD/demo/traces" -name '*.pfw*' | wc -l)" 2
}
