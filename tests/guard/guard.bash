# shellcheck shell=bash
# What the guard's tests share. A test runs a program twice: in plain/ without the guard, under
# strace, and in traced/ with it. The first run says what the behaviour and the bytes must be.
load ../helpers

export HERE=$REPO/tests/guard
export PROGRAMS=$HERE/programs
export BUILT=$BATS_RUN_TMPDIR/guard-programs
export PYTHONDONTWRITEBYTECODE=1

setup() {
  cd -P "$BATS_TEST_TMPDIR" || return
  ulimit -c 0
  set -o pipefail
  use "$VENV"
}

# use INSTALL: the DFTracer for what is built and run next.
use() { export DFTRACER_ROOT=$1; }

# cached COMMAND...: runs COMMAND -o FILE, unless some test has already, and prints FILE.
cached() {
  local file
  file=$BUILT/$(cksum <<<"$*" | tr ' ' -)
  mkdir -p "$BUILT"
  (
    # Tests run in parallel, and two may want the same file.
    flock 9 || exit
    [[ -e $file ]] || "$@" -o "$file" >&2
  ) 9>"$file.lock" || return
  echo "$file"
}

# program COMPILER SOURCE [FLAG]...: builds a program that is linked with the DFTracer in use, and
# prints its path.
program() {
  cached env "DFTRACER_ROOT=$DFTRACER_ROOT" dft-cc "$1" -Wall -Wextra -Werror -pthread \
    "$PROGRAMS/$2" "${@:3}"
}

# in_folder FOLDER COMMAND...: keeps the output and the status there, beside the program's files. A
# command that hangs is killed after $PATIENCE seconds.
in_folder() {
  local status=0
  mkdir -p "$1"
  (
    cd "$1" || exit
    # The command inherits neither the descriptors of Bats nor the signals that it ignores.
    exec timeout -s KILL "${PATIENCE:-300}" env --default-signal "${@:2}" \
      >stdout 2>../stderr </dev/null 3>&- 4>&-
  ) || status=$?
  echo "$status" >"$1/status"
  cat stderr >&2
}

# plain COMMAND...: runs it without the guard, and has strace log each call that moves bytes.
plain() {
  local reads=read,pread64,readv,preadv,preadv2 writes=write,pwrite64,writev,pwritev,pwritev2
  local copies=sendfile,copy_file_range,splice
  rm -rf plain syscalls
  mkdir syscalls
  in_folder plain strace -ff --seccomp-bpf -qq -y -xx -s0 -e signal=none \
    -o "$PWD/syscalls/thread" -e "trace=$reads,$writes,$copies" "$@"
}

# traced [OPTION]... COMMAND...: the options are those of dft-probe run, whose verdict is left in
# the file `stderr`.
traced() {
  local options=()
  while [[ $1 == --* ]]; do
    options+=("$1")
    shift
  done
  rm -rf traced traces records
  in_folder traced dft-probe run --out ../traces "${options[@]}" -- "$@"
}

# traces VIEW: one of traces.py's views. Each fails unless every trace is whole and well formed.
traces() { python3 -S "$HERE/traces.py" "$1" traces traced; }

# query FILTER: applies a jq filter to the array of all records.
query() {
  if [[ ! -s records ]]; then
    traces records >records.new || return
    mv records.new records
  fi
  jq -rcs "$1" records
}

# assert_query FILTER EXPECTED
assert_query() {
  local found
  found=$(query "$1") && assert_equal "$found" "$2"
}

# A pattern for assert_same_bytes: the files in the run's own folder, whose names are relative.
export OWN_FILES='^[^/]'

# What depends on timing is kept in files named varying*, and left out of the comparisons.
steady() { grep -v '^varying' || :; }

# modes FOLDER: the type and permissions of each file in it.
modes() { find "$1" ! -name 'varying*' -printf '%P %y %m\n' | sort; }

# assert_same_behaviour [STATUS]: both runs ended with STATUS, 0 by default, and left the same
# output and files.
assert_same_behaviour() {
  assert_equal "untraced status $(<plain/status)" "untraced status ${1:-0}" || return
  diff -r --no-dereference -x 'varying*' plain traced >&2 && diff <(modes plain) <(modes traced) >&2
}

# assert_same_bytes PATTERN: each file that matches has the bytes read and written that strace saw.
assert_same_bytes() {
  python3 -S "$HERE/syscalls.py" syscalls plain | steady | grep -e "$1" >strace.bytes ||
    fail 'strace saw no bytes' || return
  traces bytes | steady | grep -e "$1" >trace.bytes ||
    fail 'the traces are unreadable, or have no bytes' || return
  diff strace.bytes trace.bytes >&2 ||
    fail 'file, bytes read and bytes written: < by strace, > by the trace'
}

# assert_written_is_size FILE: for a file that the program only appends to.
assert_written_is_size() {
  local written
  written=$(traces bytes | awk -v file="$1" '$1 == file { print $3 }')
  assert_equal "$written" "$(stat -c %s "traced/$1")"
}

# faithful [--status N] [--preload] [--every-call] COMMAND...: tracing changes nothing, and counts
# every byte.
faithful() {
  local status=0 options=()
  if [[ $1 == --status ]]; then
    status=$2
    shift 2
  fi
  while [[ $1 == --* ]]; do
    options+=("$1")
    shift
  done
  plain "$@" && traced "${options[@]}" "$@" &&
    assert_same_behaviour "$status" && assert_same_bytes ''
}

# each COMMAND WORD...: runs COMMAND WORD for every word, and names all that fail.
each() {
  local word failed=()
  for word in "${@:2}"; do
    echo "== $word" >&2
    "$1" "$word" || failed+=("$word")
  done
  [[ ${#failed[@]} == 0 ]] || fail "failed: ${failed[*]}"
}
