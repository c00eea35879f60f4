#!/usr/bin/env bats
# Random control flow, annotated and run: the same output, and exactly one event a call.
# SEEDS="1 2 ..." tries more.
load annotate

# All those that the plain programs pass.
WARNINGS=(-Wall -Wextra -Werror -Wno-{unused,unused-parameter,dangling-else,empty-body}
  -Wno-{misleading-indentation,implicit-fallthrough})

# assert_same_run RELEASE DFT_CC_ARGUMENT...
assert_same_run() {
  with_release "$1" dft-cc "${@:2}" "${WARNINGS[@]}" main.c -o main
  rm -rf run
  assert_equal "$(run_traced run "$PWD/main")" "$expected"
  assert_equal "$(calls run | grep '^f')" "$(grep '^f' <<<"$expected" | LC_ALL=C sort)"
}

generate() {
  python3 "$BATS_TEST_DIRNAME/random_program.py" "$1" >main.c
  echo 'include-functions = ["f[0-9]*"]' >.dft-annotate.toml
  gcc "${WARNINGS[@]}" main.c -o main
  expected=$(./main)
}

@test "annotated in place" {
  for seed in ${SEEDS:-1 2 3}; do
    echo "seed $seed"
    generate "$seed"
    dft-annotate apply
    run dft-annotate check
    assert_contains "$output" '0 errors, 0 warnings'
    assert_contains "$(dft-annotate apply 2>&1)" 'changed 0 files'
    for release in "${RELEASES[@]}"; do assert_same_run "$release" gcc; done

    dft-annotate remove
    refute_contains "$(cat main.c)" DFT
    gcc -w main.c -o main
    assert_equal "$(./main)" "$expected"
  done
}

@test "annotated at compile time" {
  for seed in ${SEEDS:-4 5}; do
    echo "seed $seed"
    generate "$seed"
    for release in "${RELEASES[@]}"; do assert_same_run "$release" --annotate clang; done
  done
}
