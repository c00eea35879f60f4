#!/usr/bin/env bats
# The includes of src/ point one way, as docs/architecture.md says.
load ../helpers

# Prints "FOLDER INCLUDED_FOLDER" for each include of one of the kit's own headers.
includes() {
  cd "$REPO/src" || return
  grep -rP --include='*.h' --include='*.cpp' -o '^#include "\K.*(?=/[^/]*")' |
    sed 's|/[^/]*:| |' | sort -u
}

@test "no folders include one another in a cycle" {
  includes >"$BATS_TEST_TMPDIR/includes"
  grep -qx 'probe/run support' "$BATS_TEST_TMPDIR/includes"
  tsort "$BATS_TEST_TMPDIR/includes"
}

@test "the guard includes only its own headers and the tables of facts" {
  assert_equal "$(includes | awk '$1 ~ /^guard/ && $2 !~ /^guard/ { print $2 }' | sort -u)" dftracer
}
