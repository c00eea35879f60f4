#!/usr/bin/env bats
# What DFTracer's development builds add or change.
load guard

@test "entities and relations are the same as without the guard" {
  use "$WHEELS/2.2.0.post8.dev0"
  local filter='map(select(.name == "EH" or .name == "merge").args
    | {id, type, store, uri, step, relations})'
  for compiler in cc c++; do
    local app
    app=$(program "$compiler" provenance.c)
    run_traced "bare-$compiler" "$app"
    traced --every-call "$app"
    assert_equal "$(<traced/status)" 0
    assert_query 'map(select(.name == "merge").args.relations.used | length) | unique' '[2]'
    expected=$(zcat -f "bare-$compiler"/*.pfw* | jq -sS "$filter")
    assert_equal "$(query "$filter" | jq -S .)" "$expected"
  done
}

@test "a core that always compresses is relayed" {
  # The variable is misspelled in a copy of the core, which therefore keeps to its default, which is
  # gzip.
  cp -a "$PREFIX_IN_PLACE" prefix
  LC_ALL=C sed -i --follow-symlinks 's/DFTRACER_TRACE_COMPRESSION/DFTRACER_TRACE_COMPRESSIOX/g' \
    prefix/lib/libdftracer_core.so
  local app tree
  app=$(DFTRACER_ROOT=no program mpicc.openmpi ways_mpi.c)
  for tree in "$PREFIX_IN_PLACE" "$PWD/prefix"; do
    use "$tree"
    traced --preload --every-call mpirun.openmpi -n 1 "$app"
    assert_query 'map(select(.name == "end")) | length' 1
    traces tree | grep -E '^MPI_File_[a-z_]*(/p(read|write)[^/]*:data/[a-z_]*)? ' \
      >"nodes-${tree//\//_}"
  done
  grep -q '^MPI_File_write_at/pwrite' nodes-*prefix
  diff nodes-*
}
