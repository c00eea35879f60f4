# Traces against the source that they came from.
load ../helpers
load report

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$REPO/tests/report/known" src
}

@test "annotations that never fired are listed with file and line" {
  play 2.2.0 tree
  assert_verdict 0 '' --source src
  assert_contains "$output" 'Coverage: 5 of 10 annotations fired'
  assert_contains "$output" "src/known.c:$(grep -n '^static void descend' src/known.c | cut -d: -f1)"
  assert_equal "$(query '[.coverage.annotations[] | select(.status == "fired") | [.name, .calls]]' --source src)" \
    '[["compute",13],["save",3],["load",1],["worker",2],["main",1]]'
}

@test "shared names count in the headline, and a file that surely ran is listed first" {
  play 2.2.0 tree
  sed -n '/^static .* load(/,/^}/p' src/known.c >src/back_end.c
  echo 'void unbuilt(void) { DFTRACER_C_FUNCTION_START(); DFTRACER_C_FUNCTION_END(); }' >>src/back_end.c
  assert_verdict 0 '' --source src
  assert_contains "$output" 'Coverage: up to 6 of 12 annotations fired (4 for certain, 2 by a shared name)'
  assert_equal "$(query '[.coverage.annotations[] | select(.status == "never") | .name] | index("unbuilt")' --source src)" 5
  { sed -n '/^static .* \(load\|save\)(/,/^}/p' src/known.c && tail -n 1 src/back_end.c | sed s/unbuilt/likelier/; } >src/z.c
  assert_equal "$(query '[.coverage.annotations[] | select(.status == "never") | .name][5:]' --source src)" \
    '["likelier","unbuilt"]'
}

@test "a program built with dft-cc --annotate has coverage too" {
  mkdir bare
  printf 'void %s(void) {\n  unlink("a");\n  unlink("b");\n}\n' used unused | sed '1i #include <unistd.h>' >bare/a.c
  printf 'int main(void) {\n  used();\n  return 0;\n}\n' >>bare/a.c
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate cc bare/a.c -o program
  run_traced t "$PWD/program"
  assert_verdict 0 '' --source bare
  assert_contains "$output" 'taken as built with dft-cc --annotate'
  assert_equal "$(query '[.coverage.annotations[] | select(.name != "main") | [.name, .status, .line]]' --source bare)" \
    '[["unused","never",6],["used","fired",2]]'
}

@test "I/O under no annotated function is listed" {
  play 2.2.0 tree
  assert_equal "$(query '[.unannotated_io[] | [.name, .calls]]')" '[["unlink",1]]'
  assert_contains "$(dft-report t)" 'I/O under no annotated function'
}

@test "source that does not explain the trace is noticed" {
  play 2.2.0 tree
  sed -i 's/load/fetch/' src/known.c
  assert_verdict 0 not-in-source --source src
  assert_equal "$(query .coverage.not_in_source --source src)" '["load"]'
  assert_verdict 2 unreadable-file --source absent
}

@test "the printed line keeps dft-annotate away from a hot, short function" {
  play 2.2.0 busy 45000
  dft-report t 2>&1 | sed -n 's/^ *\(exclude.* = \[.*\)/\1/p' >settings
  assert_contains "$(cat settings)" '"fill"'
  run dft-report t
  assert_contains "$output" 'called so often that tracing slows the program'
  assert_contains "$output" 'tracing them cost at least'
  assert_contains "$output" 'rebuild from clean; only if the annotations are written in your source'
  mkdir project
  printf '#include <unistd.h>\nvoid %s(int file) {\n  write(file, "x", 1);\n  close(file);\n}\n' fill other >project/a.c
  cp settings project/.dft-annotate.toml
  dft-annotate apply project
  assert_equal "$(query '[.coverage.annotations[].name]' --source project)" '["other"]'
}
