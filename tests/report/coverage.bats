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

@test "namesakes are told apart by their class or file" {
  mkdir bare && touch bare/Makefile
  for name in one two; do
    printf '#include <unistd.h>\nstatic void save() { unlink("a"); }\nstruct %s { void load() { unlink("b"); } };\n%s\n' \
      "${name^}" "void $name() { save(); ${name^}().load(); }" >"bare/$name.cpp"
  done
  echo 'void two(); int main() { two(); }' >bare/main.cpp
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate c++ bare/*.cpp -o program
  run_traced t "$PWD/program"
  assert_contains "$(dft-report t)" Two::load
  assert_equal "$(query '[.coverage.annotations[] | select(.status != "never") | "\(.status) \(.file) \(.qualified_name)"]' --source bare)" \
    '["fired bare/main.cpp main","fired bare/two.cpp save","fired bare/two.cpp Two::load","fired bare/two.cpp two"]'
}

@test "a main that exit() dropped is named, and a source without annotations is not 0 of 0" {
  mkdir bare
  printf '#include <stdlib.h>\n#include <unistd.h>\n%s\n%s\n%s\n' 'void save(void) { unlink("a"); unlink("b"); }' \
    'void check(int argc) { if (argc > 1) exit(0); }' 'int main(int argc, char** argv) { save(); check(argc); }' >bare/a.c
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate cc bare/a.c -o program
  run_traced t "$PWD/program"
  assert_verdict 0 '' --source bare
  rm -r t
  run_traced t "$PWD/program" early
  assert_verdict 0 main-missing --source bare
  assert_contains "$output" bare/a.c:5:
  echo 'int unrelated;' >bare/a.c
  assert_contains "$(dft-report t --source bare)" 'Coverage: the source has no annotations'
}

@test "files that only streams or fprintf touch are named, since their bytes are missing" {
  cat >streams.cpp <<'END'
#include <cstdio>
#include <fstream>
int main(int argc, char**) {
  std::ofstream("stream.txt") << "text";
  for (const char* name : {"printed.txt", "written.txt"}) {
    std::FILE* file = std::fopen(name, "w");
    *name == 'p' ? std::fprintf(file, "%d", argc) : std::fwrite("abc", 1, 3, file);
    std::fclose(file);
  }
  return std::fopen("absent.txt", "r") != nullptr;
}
END
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate c++ streams.cpp -o program
  run_traced t "$PWD/program"
  assert_verdict 0 unseen-bytes
  assert_contains "$output" "Complete, but for some files' bytes"
  assert_equal "$(query '.diagnostics[0].evidence')" '["printed.txt","stream.txt"]'
}

# write_steps CALLS MICROSECONDS LAST: a trace of so many calls of one length, but for the last.
write_steps() {
  mkdir -p t
  jq -nc --argjson calls "$1" --argjson each "$2" --argjson last "$3" 'range($calls) | {name: "step", cat: "C_APP",
    pid: 1, tid: 1, ph: "X", ts: (1000 + . * 20), dur: (if . == $calls - 1 then $last else $each end)}' >t/a.pfw
}

@test "one long call among many short ones is taken for DFTracer's pause, but only in a long trace" {
  write_steps 50000 10 200000
  assert_contains "$(query '.diagnostics[] | select(.name == "tracer-pause") | .evidence')" \
    'step: 200 ms in one call, and 10.0 us in each of the others'
  write_steps 5000 10 200000
  refute_contains "$(query '[.diagnostics[].name]')" tracer-pause
}

@test "hot functions are a warning only when tracing them is much of the time" {
  severity() { query '.diagnostics[] | select(.name == "hot-functions") | .severity'; }
  write_steps 20000 1 1
  assert_equal "$(severity)" warning
  echo '{"name":"wait","cat":"C_APP","pid":1,"tid":1,"ph":"X","ts":1000000,"dur":5000000}' >>t/a.pfw
  assert_equal "$(severity)" note
}

@test "many short library calls are named where tracing them is much of the time" {
  cat >letters.c <<'END'
#include <stdio.h>
#include <unistd.h>
int main(int argc, char** argv) {
  FILE* file = fopen(argv[0], "r");
  for (int count = 0; count < 11000; ++count) fgetc(file);
  if (argc > 1) usleep(500000);
  return fclose(file);
}
END
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate cc letters.c -o program
  run_traced t "$PWD/program"
  assert_contains "$(query '.diagnostics[] | select(.name == "hot-calls") | .evidence')" 'fgetc: 11,000 calls'
  rm -r t
  run_traced t "$PWD/program" slowly
  refute_contains "$(query '[.diagnostics[].name]')" hot-calls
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
