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
  assert_contains "$output" \
    "src/known.c:$(grep -n '^static void descend' src/known.c | cut -d: -f1)"
  assert_equal "$(query '[.coverage.annotations[] | select(.status == "fired") | [.name, .calls]]' \
    --source src)" \
    '[["compute",13],["save",3],["load",1],["worker",2],["main",1]]'
}

@test "only what the program contains is counted, and without the program only the files that ran" {
  annotated() {
    printf 'void %s(void) { DFTRACER_C_FUNCTION_START(); DFTRACER_C_FUNCTION_END(); }\n' "$@"
  }
  printf '#include <%s>\n' stddef.h dftracer/dftracer.h >src/idle.c
  annotated linked_but_idle >>src/idle.c
  annotated main load other_program >src/other_program.c
  { echo '#ifdef WITH_BACK_END' && annotated compiled_out && echo '#endif'; } >>src/known.c
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc cc -pthread src/known.c src/idle.c -o program
  run_traced t ../program tree
  assert_verdict 0 '' --source src
  assert_contains "$output" \
    'Coverage: 5 of 11 annotations fired; in 1 file none did; 4 more outside the program'
  assert_equal "$(query '[.coverage.not_in_program[].name] | sort' --source src)" \
    '["compiled_out","load","main","other_program"]'
  strip program
  assert_contains "$(dft-report t --source src)" 'Coverage: 5 of 11 annotations fired;'
  rm program
  headline='Coverage: up to 7 of 14 annotations fired (3 for certain, 4 by a shared name)'
  assert_contains "$(dft-report t --source src)" "$headline; 1 more in files that did not run"
}

@test "a program built with dft-cc --annotate has coverage too" {
  mkdir bare
  printf 'void %s(void) {\n  unlink("a");\n  unlink("b");\n}\n' used unused |
    sed '1i #include <unistd.h>' >bare/a.c
  printf 'int main(void) {\n  used();\n  return 0;\n}\n' >>bare/a.c
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate cc bare/a.c -o program
  run_traced t "$PWD/program"
  assert_verdict 0 '' --source bare
  assert_contains "$output" 'taken as built with dft-cc --annotate'
  assert_equal "$(query '[.coverage.annotations[] | select(.name != "main") |
    [.name, .status, .line]]' --source bare)" \
    '[["unused","never",6],["used","fired",2]]'
}

@test "a method's span matches without a class tag, which earlier builds gave only to namesakes" {
  mkdir bare && touch bare/Makefile
  cat >bare/a.cpp <<'END'
#include <unistd.h>
struct Mesh { void load() { unlink("a"); } };
int main() { Mesh().load(); }
END
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate c++ bare/a.cpp -o program
  run_traced t DFTRACER_TRACE_COMPRESSION=0 "$PWD/program"
  grep -q '"class":"Mesh"' t/*.pfw
  sed -i -E 's/,"class":"Mesh"|"class":"Mesh",//' t/*.pfw
  refute_contains "$(dft-report t)" Mesh::load
  assert_verdict 0 '' --source bare
  assert_equal "$(query '[.coverage.annotations[] | [.qualified_name, .status]]' --source bare)" \
    '[["Mesh::load","fired"],["main","fired"]]'
}

@test "namesakes are told apart by their class or file" {
  mkdir bare && touch bare/Makefile
  for name in one two; do
    cat >"bare/$name.cpp" <<END
#include <unistd.h>
static void save() { unlink("a"); }
struct ${name^} { void load() { unlink("b"); } };
void $name() { save(); ${name^}().load(); }
END
  done
  echo 'void two(); int main() { two(); }' >bare/main.cpp
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate c++ bare/*.cpp -o program
  run_traced t "$PWD/program"
  assert_contains "$(dft-report t)" Two::load
  assert_equal "$(query '.coverage.annotations[] | select(.status != "never") |
    "\(.status) \(.file) \(.qualified_name)"' --source bare)" 'fired bare/main.cpp main
fired bare/two.cpp save
fired bare/two.cpp Two::load
fired bare/two.cpp two'
}

@test "a main that _exit() dropped is named, and a source without annotations is not 0 of 0" {
  mkdir bare
  printf '#include <stdlib.h>\n#include <unistd.h>\n%s\n%s\n%s\n' \
    'void save(void) { unlink("a"); unlink("b"); }' \
    'void check(int argc) { if (argc > 2) _exit(0); if (argc > 1) exit(0); }' \
    'int main(int argc, char** argv) { save(); check(argc); }' >bare/a.c
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate cc bare/a.c -o program
  run_traced t "$PWD/program"
  assert_verdict 0 '' --source bare
  rm -r t
  run_traced t "$PWD/program" early
  assert_verdict 0 '' --source bare
  rm -r t
  run_traced t "$PWD/program" early abruptly
  assert_verdict 0 main-missing --source bare
  assert_contains "$output" bare/a.c:5:
  echo 'int unrelated;' >bare/a.c
  assert_contains "$(dft-report t --source bare)" 'Coverage: the source has no annotations'
}

@test "I/O under no annotated function is listed" {
  play 2.2.0 tree
  assert_equal "$(query '[.unannotated_io[] | [.name, .calls]]')" '[["unlink",1]]'
  assert_contains "$(dft-report t --all)" 'I/O under no annotated function'
}

@test "source that does not explain the trace is noticed" {
  play 2.2.0 tree
  sed -i 's/load/fetch/' src/known.c
  assert_verdict 0 not-in-source --source src
  assert_equal "$(query .coverage.not_in_source --source src)" '["load"]'
  assert_verdict 2 unreadable-file --source absent
}
