#!/usr/bin/env bats
# The command line of check and list: inputs, outputs, settings and exit statuses.
load annotate

write_faulty() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' '#include <dftracer/dftracer.h>' 'int f(int a) {' '  DFTRACER_C_FUNCTION_START();' \
    '  DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");' '  if (a)' '    DFTRACER_C_FUNCTION_END();' \
    '    return 1;' \
    '  DFTRACER_C_FUNCTION_END();' '  return 0;' '}' >"$1"
}

files_with_findings() {
  dft-annotate check --json "$@" | jq -r '[.diagnostics[].place.file] | unique | join(" ")'
}

@test "a finding has its place, its rule, the source line and a fix" {
  write_faulty 'é dir/a b.c'
  run --separate-stderr dft-annotate check 'é dir'
  assert_status 1
  assert_equal "$output" ''
  message="END is the whole body of this 'if', so the return below always runs"
  assert_contains "${stderr-}" "é dir/a b.c:6:5: error: $message [end-unbraced]
      DFTRACER_C_FUNCTION_END();
      ^
  help: put braces around END and the return"

  run --separate-stderr dft-annotate check --sarif
  assert_status 1
  assert_equal "$(jq -c '.runs[0].results[0] |
    [.ruleId, .level, .locations[0].physicalLocation[][]]' <<<"$output")" \
    '["end-unbraced","error","%C3%A9%20dir/a%20b.c","SRCROOT",6,5]'
}

@test "--fix repairs it, and --fix --diff only shows how" {
  write_faulty a.c
  cp a.c before
  run -1 --separate-stderr dft-annotate check --fix --diff
  echo "$output" >fix.patch
  cmp a.c before
  dft-annotate check --fix
  assert_clean
  patch before fix.patch
  cmp a.c before
}

@test "folders are searched, but for build trees, environments and what git ignores" {
  for folder in src out venv .hidden ignored; do write_faulty "$folder/a.c"; done
  touch out/CMakeCache.txt venv/pyvenv.cfg
  git init -q .
  echo ignored >.gitignore
  ln -s . src/loop
  assert_equal "$(files_with_findings)" src/a.c
  assert_equal "$(files_with_findings ignored out/a.c)" 'ignored/a.c out/a.c'
}

@test "--strict fails on a warning, and excluding every file is an error" {
  echo '// dft-annotate: ignore' >a.c
  dft-annotate check
  run -1 dft-annotate check --strict
  echo 'exclude-files = ["/a.c"]' >.dft-annotate.toml
  run -2 dft-annotate check
  assert_contains "$output" '[no-sources]'
  dft-annotate check --strict a.c
  mkdir b && mv a.c b && touch c.c
  echo 'exclude-files = ["**/b/**"]' >.dft-annotate.toml
  dft-annotate check --strict
}

@test "the project is the same from every folder, and ends at a package its parent does not name" {
  mkdir -p src/deep && touch Makefile
  echo 'void early(void); __attribute__((constructor)) static void first(void) { early(); }' \
    >first.c
  echo 'void early(void) { unlink("a"); }' >src/deep/early.c
  status_of_early() {
    dft-annotate list --json "$1" | jq -r '.functions[] | select(.name == "early") | .status'
  }
  touch src/deep/Makefile
  assert_equal "$(status_of_early src/deep)" unsafe
  assert_equal \
    "$(cd src/deep && status_of_early . && status_of_early .. && status_of_early ../..)" \
    $'unsafe\nunsafe\nunsafe'
  touch src/deep/COPYING
  assert_equal "$(status_of_early src/deep)" selected
  echo 'SUBDIRS = src/deep' >Makefile
  assert_equal "$(status_of_early src/deep)" unsafe
}

@test "a compilation database from another checkout is refused by name" {
  echo '[{"directory": "/nonexistent/build", "file": "../a.c"}]' >compile_commands.json
  run -2 dft-annotate check compile_commands.json
  assert_contains "$output" \
    'none of the sources of compile_commands.json exists, such as /nonexistent/a.c'
}

@test "SARIF counts columns in characters" {
  printf '/* \xc3\xa9 */ // dft-annotate: ignore\n' >a.c
  assert_equal "$(dft-annotate check --sarif | jq '.. | .startColumn? // empty')" 9
}

@test "SARIF describes each rule that it cites, and a run that could not check everything" {
  echo 'void f(void) {' >a.c
  run -2 --separate-stderr dft-annotate check --sarif
  jq -e '.runs[0] | (.results | map(.ruleId)) == ["unbalanced-braces"]
    and any(.tool.driver.rules[]; .id == "unbalanced-braces")
    and .invocations[0].executionSuccessful == false' <<<"$output"
  run -2 --separate-stderr dft-annotate check --sarif missing.c
  assert_contains "$(jq -r '.runs[0].invocations[0].toolExecutionNotifications[0].message.text' \
    <<<"$output")" missing.c
  echo 'void f(void) {}' >a.c
  dft-annotate check --sarif | jq -e '.runs[0].invocations[0].executionSuccessful'
}

@test "the pre-commit hook fires for each kind of source, and for the settings" {
  pattern=$(sed -n "s/^  files: '\(.*\)'$/\1/p" "$REPO/.pre-commit-hooks.yaml")
  touch a.{c,cc,cpp,cxx,c++,C,cu,hip,h,hh,hpp,hxx,h++,H,cuh,inl,ipp,tpp,tcc,txt,f90} \
    .dft-annotate.toml
  assert_equal "$(find . -type f | grep -cE "$pattern")" \
    "$(dft-annotate check --json | jq '.files + 1')"
}

@test "a compilation database names the files" {
  write_faulty src/a.c
  write_faulty src/b.c
  mkdir out
  jq -n --arg folder "$PWD/out" '[{directory: $folder, file: "../src/b.c", command: "cc"}]' \
    >out/compile_commands.json
  assert_equal "$(files_with_findings out/compile_commands.json)" src/b.c
  mv out/compile_commands.{json,JSON}
  assert_equal "$(files_with_findings out/compile_commands.JSON)" src/b.c
}

@test "one file is checked with the macros of its headers" {
  copy_sample
  dft-annotate apply
  sed -i 's/^  CHECK(/  DFTRACER_C_FUNCTION_END();\n&/' src/store.c
  run dft-annotate check src/store.c
  assert_contains "$output" '[end-before-macro]'
}

@test "unusable input gives status 2, and the other files are still checked" {
  write_faulty a.c
  printf '\0\1' >binary.c
  truncate -s 40M huge.c
  run dft-annotate check
  assert_status 2
  for expected in '[binary-file]' huge.c '[end-unbraced]'; do
    assert_contains "$output" "$expected"
  done

  mkdir empty
  echo '{' >broken.json
  touch notes.txt
  for input in missing.c empty broken.json notes.txt; do
    run dft-annotate check "$input"
    assert_status 2
    assert_contains "$output" "$input"
  done
}

@test "the settings file excludes, includes and overrides" {
  copy_sample
  printf '%s\n' 'version = 1' 'exclude-files = ["main.c"]' \
    'exclude-functions = ["src/store.c:*_fail"]' \
    '[comp]' 'store_write = "mem"' >.dft-annotate.toml
  cd src
  run dft-annotate list
  assert_status 0
  refute_contains "$output" main.c
  [[ $output =~ store_fail\ +skipped\ +-\ +excluded ]]
  [[ $output =~ store_write\ +selected\ +mem ]]

  echo 'exclude = []' >../.dft-annotate.toml
  run dft-annotate list
  assert_status 2
  assert_contains "$output" ".dft-annotate.toml:1:1: error: unknown key 'exclude'"
}

@test "list explains each choice, and calls out I/O without an annotation" {
  copy_sample
  run dft-annotate list
  reason='can run before INIT \(called by app_main, src/app.c:[0-9]+\)'
  [[ $output =~ src/app.c:10\ +is_configured\ +unsafe\ +-\ +$reason ]]
  assert_contains "$output" \
    "6 I/O functions with no annotation in the source, 1 of them with a vendor's prefix:
  src/store.c:33  lustre_set_stripes"

  dft-annotate apply --only 'store_*' --exclude store_fail,store_open
  assert_equal "$(dft-annotate list --json |
    jq -r '.functions[] | select(.status == "annotated") | "\(.name) \(.comp)"')" \
    $'store_write io\nstore_remove io'
}
