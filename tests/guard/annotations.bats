#!/usr/bin/env bats
# Spans and tags from every release's header, and traces that DFTracer's own tool reads.
load guard

# assert_spans TEXT: the spans' places in the call tree, and the transfer inside them.
assert_spans() {
  assert_query '[.[] | select((.cat | test("_APP")) or (.name | test("write"))).chain]
    | join(" ")' "$1"
}

annotated_c() {
  local stored='main/store/inner/write main/store/inner main/store'
  use "$1"
  faithful "$(program cc annotated.c)" &&
    assert_spans "early main/catcher/abandoned main/catcher $stored main" &&
    assert_query '.[] | select(.name == "store")
      | [.cat, .tid == .pid, (.args | .freed, .quoted, .number, .latin1[:3])]' \
      '["C_APP",true,"kept","a \"b\" \\ \n\t\u0001 café",-1234567,"caf"]' &&
    assert_query 'map(select(.args.dft_unended == 1).name)' '["abandoned","main"]' &&
    assert_query '.[] | select(.args.name == "colour").args.value' '"blue"'
}

annotated_cxx() {
  use "$1"
  faithful "$(program c++ annotated.cpp)" &&
    assert_spans 'main/thrower main/store/inner/write main/store/inner main/store main' &&
    assert_query '.[] | select(.name == "store") | [.cat, .args.number, .args.freed[-3:]]' \
      '["CPP_APP",-1234567,"kk\""]' &&
    assert_query '.[] | select(.name == "inner").args.step' 5000 &&
    assert_query '.[] | select(.args.name == "colour").args.value' '"blue"'
}

every_install() {
  mapfile -t installs < <(wheel_versions | sed "s|^|$WHEELS/|")
  assert_equal "${#installs[@]}" 11
  each "$1" "${installs[@]}" "$PREFIX_IN_PLACE"
}

@test "annotated C has its spans and awkward tags on every release" {
  every_install annotated_c
}

@test "annotated C++ has its spans and tags on every release, in a locale that groups digits" {
  every_install annotated_cxx
}

spans() { traced "$(program cc spans.c)" "$@" && assert_equal "$(<traced/status)" 0; }

# assert_calls PATTERN EXPECTED: the number of calls for each name that matches.
assert_calls() {
  assert_query "map(select(.name | test(\"$1\")))
    | group_by(.name) | map([.[0].name, (map(.args.dft_cnt // 1) | add)])" "$2"
}

@test "a span's name may change, be one of thousands, or be unloaded" {
  spans names_in_one_buffer
  assert_calls phase '[["phase_0",10000],["phase_1",10000],["phase_2",10000]]'
  spans many_names
  assert_query 'map(.name | select(startswith("step_"))) | unique | length' 20000
  spans unloaded_library "$(program cc annotated.c -shared -fPIC)"
  assert_calls '^(store|inner)$' '[["inner",3000],["store",3000]]'
}

@test "spans that overlap, or that end on another thread or never, are each recorded once" {
  spans overlapping
  assert_calls 'first|second|third|main' '[["first",1],["main",1],["second",1],["third",1]]'
  assert_query '.[] | select(.name == "third").args.owner' 3
  spans across_threads
  assert_calls 'handed_over|left_open' '[["handed_over",1],["left_open",4]]'
}

@test "very deep recursion and very long texts leave a whole trace" {
  spans long_texts
  assert_calls tagged '[["tagged",1]]'
  spans deep
  assert_contains "$(traces bytes)" 'deepest 0 5'
  calls=$(zcat traces/* | jq -s 'map(select(.name == "recurse") | .args.dft_cnt // 1) | add')
  assert_equal "$calls" 10000
}

@test "a program may call FINI and then INIT again" {
  faithful "$(program cc spans.c)" started_again
  assert_calls '^(second_round|end)$' '[["end",1],["second_round",1]]'
}

@test "pydftracer works beside annotated C" {
  library=$(program cc annotated.c -shared -fPIC)
  command=("$VENV/bin/python" -I -B "$PROGRAMS/with_extension.py" "$library")
  plain "${command[@]}"
  traced --preload "${command[@]}"
  assert_same_behaviour
  assert_same_bytes "$OWN_FILES"
  traces tree >nodes
  grep -x 'early/write:from_python 1 1000' nodes
  grep -x 'calls_c/store/inner/write:stored 3 15000' nodes
  assert_query 'map(select(.name == "end")) | length' 1
}

# viewed NAME: "FILE BYTES" for the calls of that name, as dftracer_view sums them.
viewed() {
  "$VENV/bin/dftracer_view" --files traces/*.pfw.gz --index-dir "$PWD/index" \
    --query "name == \"$1\"" --group-by file_name --agg sum:ret |
    jq -r '"\(.file_name) \(.sum_ret)"' | sort
}

@test "dftracer_view reads file names and bytes, from folded records too" {
  traced "$(program cc hot.c -O1)" tree
  assert_query 'any(.name == "pwrite" and .args.dft_cnt > 1)' true
  assert_equal "$(viewed pwrite)" 'even 10200000
odd 10203000
reused 3000
shared 100000'
}

@test "dftracer_view reads a trace with awkward tags, and one with every kind of call" {
  traced "$(program cc annotated.c)"
  assert_equal "$(viewed write)" 'stored 5000'
  rm -rf index
  SHARED=/dev/shm/dft-guard-test-$$ traced "$(program cc ways.c)"
  assert_contains "$(viewed pwrite)" 'past_4_gib 10007'
  assert_contains "$(viewed fwrite)" 'by_fputs 10007'
}
