#!/usr/bin/env bats
# Spans and tags from every release's header, and traces that DFTracer's own tool reads.
load guard

# assert_spans TEXT: the spans' places in the call tree, and the transfer inside them.
assert_spans() {
  assert_query '[.[] | select((.cat | test("_APP")) or (.name | test("write"))).chain] | join(" ")' "$1"
}

annotated_c() {
  use "$1"
  faithful "$(program cc annotated.c)" &&
    assert_spans 'early main/catcher/abandoned main/catcher main/store/inner/write main/store/inner main/store main' &&
    assert_query '.[] | select(.name == "store") | [.cat, .tid == .pid, (.args | .freed, .quoted, .number, .latin1[:3])]' \
      '["C_APP",true,"kept","a \"b\" \\ \n\t\u0001 café",-1234567,"caf"]' &&
    assert_query 'map(select(.args.dft_unended == 1).name)' '["abandoned","main"]' &&
    assert_query '.[] | select(.args.name == "colour").args.value' '"blue"'
}

annotated_cxx() {
  use "$1"
  faithful "$(program c++ annotated.cpp)" &&
    assert_spans 'main/thrower main/store/inner/write main/store/inner main/store main' &&
    assert_query '.[] | select(.name == "store") | [.cat, .args.number, .args.freed[-3:]]' '["CPP_APP",-1234567,"kk\""]' &&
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

@test "annotated C++ has its spans and tags on every release, under a locale that groups digits" {
  every_install annotated_cxx
}

@test "pydftracer works beside annotated C" {
  command=("$VENV/bin/python" -I -B "$PROGRAMS/with_extension.py" "$(program cc annotated.c -shared -fPIC)")
  plain "${command[@]}"
  traced --preload "${command[@]}"
  assert_same_behaviour
  assert_same_bytes '^[^/]'
  traces tree >nodes
  grep -x 'early/write:from_python 1 1000' nodes
  grep -x 'calls_c/store/inner/write:stored 3 15000' nodes
  assert_query 'map(select(.name == "end")) | length' 1
}

# viewed NAME: "FILE BYTES" for the calls of that name, as dftracer_view sums them.
viewed() {
  "$VENV/bin/dftracer_view" --files traces/*.pfw.gz --index-dir "$PWD/index" --query "name == \"$1\"" \
    --group-by file_name --agg sum:ret | jq -r '"\(.file_name) \(.sum_ret)"' | sort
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
