#!/usr/bin/env bats
# The manual and the scripts agree with the table of diagnostics, src/support/diagnostics.def.
load ../helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  # One line for each row: its stage, its severity, its name and its identifier.
  c++ -E -P -x c++ '-DDFT_DIAGNOSTIC(id, name, severity, stage, fix)=stage severity name id' \
    "$REPO/src/support/diagnostics.def" | tr -d '"' | grep . >rows
}

names_of_stage() { awk -v stage="$1" '$1 == stage { print $3 }' rows | sort; }

names_in_scripts() {
  grep -ohP '(?<![\w-])(problem|report (error|warning)) \K[a-z]+(-[a-z]+)+' \
    "$REPO"/{scripts/dft-config,scripts/dft-cc,pkgconfig/*.sh}
}

entries_of_section() {
  awk -v title="## $1" '/^## / { inside = $0 == title } inside && /^### / { print $2 }' \
    "$REPO/docs/troubleshooting.md" | sort
}

@test "each section of troubleshooting.md has the diagnostics of its stage, and no other" {
  local -A sections=(
    [locate]='Finding DFTracer'
    [install]='Installing DFTracer with MPI and HDF5'
    [build]='Compiling and linking'
    [load]='Loading'
    [binary]='A finished program'
    [run]='Running'
    [trace]='Traces'
    [report]='Reporting'
    [annotate]='Annotating'
    [vendor]='Vendoring'
    [any]='Any command'
  )
  for stage in "${!sections[@]}"; do
    diff <(names_of_stage "$stage") <(entries_of_section "${sections[$stage]}")
  done
  assert_equal "$(grep -c '^### ' "$REPO/docs/troubleshooting.md")" "$(grep -vc '^rules ' rows)"
}

@test "rules.md has a row for each rule, which says when the rule is less than an error" {
  names=$(dft-annotate rules | cut -d ' ' -f 1)
  # Each row of the stage is a rule. A few rules have a row of another stage.
  assert_equal "$(comm -23 <(names_of_stage rules) <(sort <<<"$names"))" ''
  for name in $names; do
    severity=$(awk -v name="$name" '$3 == name { print $2 }' rows)
    row=$(grep "^| \`$name\` |" "$REPO/docs/rules.md") || fail "rules.md lacks $name"
    [[ $severity == error ]] || assert_contains "$row" "$severity"
  done
}

@test "each problem that a script reports has a row" {
  names_in_scripts | sort -u >reported
  (($(wc -l <reported) > 10))
  assert_equal "$(awk '{ print $3 }' rows | sort | comm -13 - reported)" ''
}

@test "each row is reported by some command or script" {
  {
    grep -rohP 'DiagnosticId::\K\w+' "$REPO/src"
    names_in_scripts | tr - _
  } | sort -u >used
  assert_equal "$(awk '{ print $4 }' rows | sort | comm -23 - used)" ''
}
