#!/usr/bin/env bats
# What src/dftracer says of DFTracer's names, against the real libraries.
load probe

@test "names.h lists each unprefixed function that a reference wheel exports, and no other" {
  for version in $(wheel_versions); do
    core=$(dft-config --root "$WHEELS/$version" --describe | sed -n 's/^core=//p')
    nm -D --defined-only "$core" | awk '$2 == "T" && $3 !~ /^(_|dftracer_)/ { print $3 }'
  done | sort -u >exported
  sed -n 's/^ *"\(.*\)",$/\1/p' "$REPO/src/dftracer/names.h" | sort | diff exported -
}

@test "settings.h names only variables that the current release reads, but for those of the next" {
  core=$(dft-config --root "$CURRENT" --describe | sed -n 's/^core=//p')
  names=$(sed '/^\/\/ From 2.3/,/^$/d' "$REPO/src/dftracer/settings.h" |
    grep -o '"DFTRACER_[A-Z_]*"' | tr -d '"')
  assert_contains "$names" DFTRACER_ENABLE
  for name in $names; do grep -qa "$name" "$core" || fail "$core does not know $name"; done
}
