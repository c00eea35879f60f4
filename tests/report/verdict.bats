# Each fault, made with real DFTracer, and bad input.
load ../helpers
load report

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "a sound run without the guard is complete, fits a screen and leaves the folder alone" {
  play 2.2.0 tree
  before=$(find . -printf '%p %s %T@\n')
  run dft-report t
  assert_status 0
  assert_equal "${lines[0]}" \
    'Complete, but bytes are a lower bound: 1 process, whole; 42 events: 20 application, 22 I/O'
  ((${#lines[@]} < 32))
  refute_contains "$output" $'\e'
  assert_equal "$(find . -printf '%p %s %T@\n')" "$before"
}

@test "no FINI leaves an empty trace, or a cut one once a buffer was written" {
  play 2.2.0 DIE=1 tree
  assert_verdict 1 empty-trace
  rm -r t
  play 2.2.0 DIE=1 DFTRACER_WRITE_BUFFER_SIZE=65536 busy 3000
  assert_verdict 1 cut-trace
  assert_contains "$output" 'Incomplete: 1 process, cut;'
  assert_equal "$(query .unannotated_io)" '[]'
}

@test "the empty file of a child that execs is no fault, but one more is" {
  for version in 2.0.2 2.1.0 2.1.0.post21 2.2.0; do
    rm -rf t
    play "$version" exec
    assert_verdict 0 untraced-child
    assert_contains "$output" 'Complete, but forked children are missing'
    touch t/other-app.pfw.gz
    run dft-report t
    assert_status 1
  done
}

@test "a child that left no file is noticed" {
  play 2.2.0 child
  find t -name '*-fork.*' -delete
  assert_verdict 0 untraced-child
  assert_contains "$output" 'forked by'
}

@test "a child's closing record in its parent's file does not make the parent whole" {
  play 1.0.11 child
  assert_verdict 0 ''
  rm -r t
  play 1.0.11 DIE=1 child
  assert_verdict 1 cut-trace
}

@test "a rank that crashed is named" {
  play 2.2.0 tree 1 0 3
  play 2.2.0 DIE=1 tree 1 1 3
  play 2.2.0 tree 1 2 3
  assert_verdict 1 empty-trace
  assert_equal "$(query '[.processes[] | [.label, .state]]')" \
    '[["rank 0","whole"],["rank 1","empty"],["rank 2","whole"]]'
}

@test "a rank that exits inside main is noticed, although its trace is closed" {
  play 2.2.0 tree 1 0 2
  play 2.2.0 QUIT=1 tree 1 1 2
  assert_verdict 1 lost-callers
  assert_contains "$output" 'rank 1 has the callees of main, but not main itself'
}

@test "a crashed run in another folder is not blamed on a good one, nor hidden by it" {
  play 2.2.0 DIE=1 tree
  mv t crashed
  play 2.2.0 tree
  mv crashed t
  assert_verdict 0 several-runs
  assert_contains "$output" 'lower bound (run 2 of 2; 1 other is incomplete): 1 process, whole'
  assert_verdict 1 empty-trace --run 1
}

@test "a cut gzip gives what came before the cut" {
  play 2.2.0 busy 3000
  truncate -s -2000 t/*.gz
  assert_verdict 1 cut-trace
  assert_contains "$output" 'the gzip data is cut or damaged'
  assert_equal "$(query '.processes[0].events')" "$(zcat t/*.gz | grep -c '"type":[23],.*}}$')"
}

@test "events taken from the middle are missed" {
  play 2.2.0 DFTRACER_TRACE_COMPRESSION=0 tree
  sed -i '/"name":"write"/d' t/*.pfw
  assert_verdict 1 lost-events
  assert_contains "$output" '12 fewer than its closing record counts'
}

@test "a missing rank is named, even the last" {
  play 2.2.0 tree 1 0 3
  play 2.2.0 tree 1 1 3
  assert_verdict 1 missing-ranks
  assert_contains "$output" 'ranks not seen: 2'
  play 2.2.0 tree 1 2 3
  assert_verdict 0 ''
  assert_verdict 1 missing-ranks --ranks 4
  assert_verdict 0 more-ranks --ranks 2
}

@test "settings that thin a trace are named" {
  for version in 1.0.8 2.2.0; do
    rm -rf t
    play "$version" DFTRACER_INC_METADATA=0 tree
    assert_verdict 0 tags-absent
    rm -r t
    play "$version" DFTRACER_DATA_DIR=/nowhere tree
    assert_verdict 0 no-io-events
  done
}

@test "a tag with a quote breaks a line, which is counted" {
  play 2.2.0 'TAG=say "x"' tag
  assert_verdict 1 broken-lines
  assert_contains "$output" '"name":"tag_with"'
  assert_equal "$(query '.processes[0].broken_lines')" 1
}

@test "a span that ends only at FINI is named, and kept out of the tree" {
  play 2.2.0 unended
  assert_verdict 0 open-at-fini
  assert_contains "$output" 'forgotten: 1 call'
  assert_contains "$(call_paths)" '(open at FINI);forgotten 1'
  assert_contains "$(call_paths)" 'main;compute 1'
}

@test "offsets of 3, 4 and 5 GiB are seen to wrap, and 1 GiB is not" {
  for case in 3:-1073741824 4:0 5:1073741824; do
    play 2.2.0 far "${case%:*}"
    assert_verdict 0 wrapped-offsets
    assert_contains "$output" \
      "transfer: \"offset\" is ${case#*:} where the I/O call had $((${case%:*} << 30))"
    rm -r t
  done
  play 2.2.0 far 1
  assert_verdict 0 ''
}

@test "separate runs are merged only on request" {
  play 2.2.0 tree 1
  play 2.2.0 tree 2
  assert_verdict 0 several-runs
  saves='.functions[] | select(.name == "save") | .calls'
  assert_equal "$(query "$saves") $(query "$saves" --run 1) $(query "$saves" --run all)" '2 1 3'
  assert_verdict 2 usage --run 3
}

@test "a copy of a rank's trace is noticed" {
  play 2.2.0 tree 1 0 1
  cp t/*.gz t/copy.pfw.gz
  assert_verdict 0 duplicate-ranks
}

@test "bad input gets its name" {
  assert_verdict 2 unreadable-file
  assert_contains "$output" 'a run that writes no trace leaves no folder'
  mkdir t
  assert_verdict 1 no-trace
  touch t/a.pfw.gz
  assert_verdict 1 empty-trace --html page.html --chrome chrome.json
  assert_contains "$output" 'the trace is empty'
  head -c 5000 /dev/zero >t/a.pfw.gz
  assert_verdict 1 'empty-trace broken-lines'
  cp /bin/sh t/a.pfw.gz
  assert_verdict 2 not-a-trace
  rm t/a.pfw.gz
  mkfifo t/pipe.pfw
  assert_verdict 2 unreadable-file
}

@test "a line past the limit is counted, and the rest is read" {
  play 2.2.0 DFTRACER_TRACE_COMPRESSION=0 tree
  { head -c 3000000 /dev/zero | tr '\0' x && echo; } >>"$(echo t/*.pfw)"
  assert_verdict 1 broken-lines
  assert_contains "$output" 'longer than the limit of 1 MiB'
  assert_contains "$output" '42 events'
}

@test "an output never replaces a trace, and one that cannot be written is an error" {
  play 2.2.0 tree
  trace=$(echo t/*.gz)
  cp "$trace" original
  ln -s "$trace" link
  for option in --html --chrome; do
    assert_verdict 2 usage "$option" "$trace"
    assert_verdict 2 usage "$option" link
    assert_verdict 2 unwritable-file "$option" absent/file
    assert_verdict 2 unwritable-file "$option" /dev/full
  done
  cmp "$trace" original
}

@test "written files are named on stderr, and --help explains comp" {
  play 2.2.0 tree
  assert_equal "$(dft-report t --html page.html --chrome chrome.json 2>&1 >/dev/null)" \
    $'wrote page.html\nwrote chrome.json'
  assert_contains "$(dft-report --help)" 'comp is the tag'
}

@test "names cannot drive the terminal" {
  play 2.2.0 'TAG=\u001b[2Jx' tag
  run dft-report t --all
  assert_contains "$output" '\x1b[2Jx'
  refute_contains "$output" $'\e'
}
