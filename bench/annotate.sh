#!/bin/sh
# dft-annotate beside ast-grep and Coccinelle on the C files of three Debian programs, how it grows,
# and what dft-cc --annotate adds to a build, and to a compile in a large tree.
set -eu
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
corpus=$DFT_DEPS/corpus
if [ ! -d "$corpus" ]; then
  "$REPO/tests/corpus/fetch.sh" "$corpus" >&2
fi
export DFTRACER_ROOT="$DFT_DEPS/venv" XDG_CACHE_HOME="$work/cache"
cd "$work"

# size_of FOLDER: prints the number of lines in its files.
size_of() {
  figure "$(find "$1" -type f -exec cat {} + | wc -l)" lines
}

mkdir plain tenfold
(
  cd "$corpus"
  find xz-utils-*/ lz4-*/ device-tree-compiler-*/ -name '*.[ch]' \
    -exec cp --parents -t "$work/plain" {} +
)
cp -r plain annotated
dft-annotate apply --only '*' annotated 2>/dev/null
for copy in $(seq 10); do
  cp -r annotated "tenfold/$copy"
done

# ---- check

cat >rule.yml <<'END'
id: end-missing
language: c
severity: hint
rule:
  kind: return_statement
  not: {follows: {regex: ^DFTRACER_C_FUNCTION_END}}
END
ast_grep="$DFT_DEPS/tools/bin/ast-grep scan --report-style short"
compare "check, all rules, $(size_of plain)" 'dft-annotate check annotated' \
  'ast-grep, one rule' "$ast_grep --rule rule.yml annotated"

mkdir cpp
cp "$corpus"/ninja-build-*/src/*.cc "$corpus"/ninja-build-*/src/*.h cpp
dft-annotate apply --only '*' cpp 2>/dev/null
sed 's/^language: c$/language: cpp/' rule.yml >cpp-rule.yml
compare "check, all rules, $(size_of cpp) of C++" 'dft-annotate check cpp' \
  'ast-grep, one rule' "$ast_grep --rule cpp-rule.yml cpp"

compare 'check, ten times the size' 'dft-annotate check tenfold' \
  'the original size' 'dft-annotate check annotated'
row_beside 'check, memory at ten times the size' "$(peak_mb dft-annotate check tenfold)" \
  'the original size' "$(peak_mb dft-annotate check annotated)" MB
one_file=$(echo annotated/xz-utils-*/src/xz/file_io.c)
row_alone "check, one file of $(size_of "$one_file")" \
  "$(median_ms "dft-annotate check $one_file")" ms

# ---- apply and remove

cat >annotate.cocci <<'END'
@start@
identifier f;
@@
f(...) {
+ DFTRACER_C_FUNCTION_START();
  ...
}

@end@
@@
(
+ DFTRACER_C_FUNCTION_END();
  return ...;
|
+ DFTRACER_C_FUNCTION_END();
  return;
)
END
cat >fresh-copy.sh <<'END'
rm -rf copy && cp -r "$1" copy
END
apply_ms=$(median_ms 'dft-annotate apply --only * copy' --prepare 'sh fresh-copy.sh plain')
remove_ms=$(median_ms 'dft-annotate remove copy' --prepare 'sh fresh-copy.sh annotated')
# Coccinelle takes long enough for one run to do.
spatch="spatch --sp-file annotate.cocci --in-place --no-includes --very-quiet -j $(nproc)"
spatch_ms=$(time_runs 1 "$spatch --dir copy" --prepare 'sh fresh-copy.sh plain')
row_beside "apply, every function, $(size_of plain)" "$apply_ms" Coccinelle "$spatch_ms" ms
row_beside 'remove, from the same' "$remove_ms" apply "$apply_ms" ms

# ---- dft-cc --annotate in a small build

# Both sides compile the same annotations. Each run starts with an empty cache.
cp -r "$corpus"/lz4-*/ untouched
cp -r untouched edited
dft-annotate apply edited 2>/dev/null
objects='lz4cli.o lz4io.o bench.o datagen.o'
for name in lz4 lz4hc lz4frame lz4file xxhash; do
  objects="$objects ../lib/$name.o"
done
make="make -sB CFLAGS=-O2 $objects"
compare 'build of lz4 with dft-cc --annotate' \
  "$make -C untouched/programs 'CC=dft-cc --annotate cc'" \
  'dft-cc, annotated in place' "$make -C edited/programs 'CC=dft-cc cc'" --prepare 'rm -rf cache'

# ---- dft-cc --annotate in a large tree

# The tree has two million lines, in copies of the three programs. The compiles are of lz4io.c.
copies=$((2000000 / $(find plain -type f -exec cat {} + | wc -l) + 1))
mkdir large
touch large/Makefile
for copy in $(seq "$copies"); do
  cp -r plain "large/$copy"
done
size=$(size_of large)
lz4=$(echo large/1/lz4-*)
source=$lz4/programs/lz4io.c

cat >cold.mk <<END
%.o: large/%/${source#large/1/}
	dft-cc --annotate cc -Ilarge/\$*/${lz4#large/1/}/lib -c \$< -o \$@
END
rm -rf cache
# shellcheck disable=SC2046 # These are sixteen targets.
strace -f -qq --seccomp-bpf -e trace=openat -o opened make -s -j16 -f cold.mk $(seq -f %g.o 16)
# Each analysis opens every source, so the opens of one that is not compiled count the analyses.
analyses=$(grep -c 'large/1/xz-utils[^"]*/xz/file_io\.c"' opened)
row "analyses of $size in a cold make -j16" "$analyses" compiles 16

# With true as the compiler, only the kit's own work is measured.
compile="true -I$lz4/lib -c $source -o 1.o"

# after_edit WHAT SCRIPT: prints what --annotate adds to a compile that follows the script's edit.
after_edit() {
  annotating_ms=$(median_ms "dft-cc --annotate $compile" --prepare "sh $2 $source")
  plain_ms=$(median_ms "dft-cc $compile")
  row_alone "dft-cc --annotate, $size, after $1" "$(difference "$annotating_ms" "$plain_ms")" ms
  sh "$2" "$source"
  # shellcheck disable=SC2086 # This is a command with its arguments.
  row_alone '... its memory' "$(peak_mb dft-cc --annotate $compile)" MB
}

cat >add-comment.sh <<'END'
echo "/* $$ */" >>"$1"
END
cat >add-function.sh <<'END'
echo "int added_$$(FILE* file) { return fflush(file); }" >>"$1"
END
after_edit 'an edit of a comment' add-comment.sh
after_edit 'a new function that does I/O' add-function.sh
link_ms=$(median_ms 'dft-cc --annotate true 1.o' \
  --prepare "sh -c 'sh add-function.sh $source && dft-cc --annotate $compile'")
row_beside '... the link that follows, which analyses the tree' "$link_ms" \
  'dft-annotate list' "$(median_ms 'dft-annotate list large')" ms
