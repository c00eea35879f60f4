#!/bin/sh
# Usage: tests/corpus/fetch.sh FOLDER
# Unpacks Debian's sources of four programs there. Needs dpkg-dev, but not root.
set -eu
mkdir -p "${1:?name a folder}"
cd "$1"
apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
mkdir -p "$apt/sources" "$apt/lists/partial"

# The system's own Debian mirror, as a source of source packages.
for list in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
  [ ! -f "$list" ] ||
    sed 's/^deb /deb-src /; s/^Types: .*/Types: deb-src/' "$list" >"$apt/sources/${list##*/}"
done
private_apt() {
  apt-get -qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$apt/sources" \
    -o Dir::State::lists="$apt/lists" -o Dir::Cache="$apt" "$@"
}
private_apt update
private_apt source xz-utils device-tree-compiler lz4 ninja-build
