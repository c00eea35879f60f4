#!/usr/bin/env bats
# No error rule rests on folklore: each fault in harm.txt is reported, and does real harm that its
# repair does not.
load annotate

# write_program NUMBER DROPPED_SIGN: prints one version of a case.
write_program() {
  local code
  code=$(awk -v wanted="$1" -v dropped="$2" '/^===/ { ++number; next }
    number == wanted &&
      substr($0, 1, 1) != dropped { print substr($0, 2) }' "$BATS_TEST_DIRNAME/harm.txt")
  printf '#include <%s.h>\n' fcntl stdio string unistd
  [[ $code == *'#include'* ]] || echo '#include <dftracer/dftracer.h>'
  echo 'int nap(void) { return usleep(20000); }'
  echo 'void touch(void) { close(open("data", O_CREAT | O_WRONLY, 0600)); }'
  local calls='touch(); printf("%d\n", work(1)); printf("%d\n", work(0));'
  [[ $code == *' main('* ]] || code+=$'\n'"int main(void) { INIT $calls FINI }"
  sed -E 's/\b(START|END)\b/DFTRACER_C_FUNCTION_\1();/g
    s/\bCOMP\b/DFTRACER_C_FUNCTION_UPDATE_STR("comp", "io");/g
    s/\bINIT\b/DFTRACER_C_INIT(NULL, NULL, NULL);/g; s/\bFINI\b/DFTRACER_C_FINI();/g' <<<"$code"
}

build() {
  local compiler=gcc
  [[ $3 == c ]] || compiler=g++
  with_release "$2" dft-cc "$compiler" -O2 -Werror=implicit-function-declaration "$1/main.$3" \
    -o "$1/main" 2>"$1/build.log"
}

show_harm() {
  local number=$1 rule=$2 release=$3 harm=${4%% *} pattern=${4#* } extension=${5:-c} ended=0
  mkdir -p "$number"/{right,faulty} && cd "$number" || return
  write_program "$number" - >"right/main.$extension"
  write_program "$number" + >"faulty/main.$extension"
  dft-annotate check --json right | jq -e '.diagnostics == []' >/dev/null ||
    fail "the right program has findings" || return
  dft-annotate check --json faulty |
    jq -e --arg rule "$rule" 'any(.diagnostics[]; .name == $rule and .severity == "error")' \
    >/dev/null || fail "not reported" || return

  build right "$release" "$extension" && run_traced right "$PWD/right/main" >right/output ||
    fail "the right program fails" || return
  build faulty "$release" "$extension" || { [[ $harm == no-build ]] && return; } ||
    fail "does not build" || return
  run_traced faulty "$PWD/faulty/main" >faulty/output 2>&1 || ended=$?
  case $harm in
    crash) ((ended > 128)) ;;
    other-output) ((ended == 0)) && ! cmp -s right/output faulty/output ;;
    lost) grep -qE "$pattern" right/*.pfw && ! grep -qsE "$pattern" faulty/*.pfw ;;
    gained) grep -qE "$pattern" faulty/*.pfw && ! grep -qE "$pattern" right/*.pfw ;;
    *) false ;;
  esac || fail "no harm: status $ended"
}

# show_harms REMAINDER: every other case, so that two tests share the work.
show_harms() {
  local number=0 failed='' rule release harm extension
  while IFS=$'\t' read -r rule release harm extension; do
    ((++number % 2 == $1)) || continue
    (show_harm "$number" "$rule" "$release" "$harm" "$extension") || failed+=" $rule"
  done < <(sed -n 's/ | /\t/g; s/^=== //p' "$BATS_TEST_DIRNAME/harm.txt")
  ((number > 0))
  assert_equal "$failed" ''
}

@test "each fault does its harm (odd cases)" { show_harms 1; }
@test "each fault does its harm (even cases)" { show_harms 0; }

@test "every rule that can give an error has a case" {
  local rule
  for rule in $(dft-annotate rules | cut -d ' ' -f 1); do
    if grep -qF "\"$rule\", error," "$REPO/src/support/diagnostics.def" ||
      grep -qE 'Severity::error|severity\(\)' "$REPO/src/annotate/rules/${rule//-/_}.cpp"; then
      grep -q "^=== $rule " "$BATS_TEST_DIRNAME/harm.txt" || fail "harm.txt lacks $rule"
    fi
  done
}
