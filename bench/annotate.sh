#!/bin/sh
# dft-annotate beside ast-grep and Coccinelle on the C files of three Debian programs, how it grows, and what
# dft-cc --annotate adds to a build, and to a compile in a large tree.
set -eu
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/lib.sh"
corpus=$DFT_DEPS/corpus
[ -d "$corpus" ] || "$REPO/tests/corpus/fetch.sh" "$corpus" >&2
export DFTRACER_ROOT="$DFT_DEPS/venv" XDG_CACHE_HOME="$work/cache"
cd "$work"

mkdir plain
(cd "$corpus" && find xz-utils-*/ lz4-*/ device-tree-compiler-*/ -name '*.[ch]' -exec cp --parents -t "$work/plain" {} +)
cp -r plain annotated
dft-annotate apply --only '*' annotated 2>/dev/null
lines="$(($(find plain -type f -exec cat {} + | wc -l) / 1000)),000 lines"
for copy in 0 1 2 3 4 5 6 7 8 9; do mkdir -p tenfold && cp -r annotated "tenfold/$copy"; done

cat >rule.yml <<'END'
id: end-missing
language: c
severity: hint
rule:
  kind: return_statement
  not: {follows: {regex: ^DFTRACER_C_FUNCTION_END}}
END
compare "check, all rules, $lines" "dft-annotate check annotated" "ast-grep, one rule" \
  "$DFT_DEPS/tools/bin/ast-grep scan --rule rule.yml --report-style short annotated" 0.25
# C++, which the checker was not profiled on.
cp -r "$corpus"/ninja-build-*/src cpp
dft-annotate apply --only '*' cpp 2>/dev/null
sed 's/^language: c$/language: cpp/' rule.yml >cpp-rule.yml
compare "check, all rules, $(($(cat cpp/*.cc cpp/*.h | wc -l) / 1000)),000 lines of C++" "dft-annotate check cpp" "ast-grep, one rule" \
  "$DFT_DEPS/tools/bin/ast-grep scan --rule cpp-rule.yml --report-style short cpp" 0.25
compare "check, ten times the size" "dft-annotate check tenfold" "the original size" "dft-annotate check annotated" 11
ratio_row "check, memory at ten times the size" "$(peak_mb dft-annotate check tenfold)" "the original size" \
  "$(peak_mb dft-annotate check annotated)" 11 MB
one_file=$(echo annotated/xz-utils-*/src/xz/file_io.c)
ratio_row "check, one file of $(wc -l <"$one_file") lines" "$(median_ms "dft-annotate check $one_file")" "the limit" 10 1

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
fresh="sh -c 'rm -rf copy && cp -r plain copy'"
ours=$(median_ms "dft-annotate apply --only * copy" --prepare "$fresh")
# It takes long enough for one run to do.
rm -rf copy && cp -r plain copy
/usr/bin/time -o seconds -f %e spatch --sp-file annotate.cocci --in-place --no-includes --very-quiet -j "$(nproc)" \
  --dir copy >spatch.log 2>&1
peer=$(jq '. * 1000 | round' seconds)
ratio_row "apply, every function, $lines" "$ours" Coccinelle "$peer" 0.02

ratio_row "remove, from the same" "$(median_ms "dft-annotate remove copy" --prepare "sh -c 'rm -rf copy && cp -r annotated copy'")" \
  apply "$ours" -

# Both sides compile the same annotations. Each run starts with an empty cache.
cp -r "$corpus"/lz4-*/ untouched
cp -r untouched edited
dft-annotate apply edited 2>/dev/null
objects="lz4cli.o lz4io.o bench.o datagen.o ../lib/lz4.o ../lib/lz4hc.o ../lib/lz4frame.o ../lib/lz4file.o ../lib/xxhash.o"
compare "build of lz4 with dft-cc --annotate" "make -sB -C untouched/programs 'CC=dft-cc --annotate cc' CFLAGS=-O2 $objects" \
  "dft-cc, annotated in place" "make -sB -C edited/programs 'CC=dft-cc cc' CFLAGS=-O2 $objects" 1.1 --prepare "rm -rf cache"

# A tree of two million lines: copies of the three programs. The compiles are of lz4's lz4io.c.
copies=$((2000000 / $(find plain -type f -exec cat {} + | wc -l) + 1))
mkdir large && touch large/Makefile
for copy in $(seq "$copies"); do cp -r plain "large/$copy"; done
lines="$(($(find large -type f -exec cat {} + | wc -l) / 1000)) thousand lines"
lz4=$(echo large/1/lz4-*)
source=$lz4/programs/lz4io.c

# Each analysis opens every source, so the times that an uncompiled one is opened count them.
# shellcheck disable=SC2016
printf '%%.o: large/%%/%s\n\tdft-cc --annotate cc -Ilarge/$*/%s/lib -c $< -o $@\n' "${source#large/1/}" "${lz4#large/1/}" >cold.mk
rm -rf cache
# shellcheck disable=SC2046
strace -f -qq --seccomp-bpf -e trace=openat -o opened make -s -j16 -f cold.mk $(seq -f %g.o 16)
ratio_row "analyses of $lines in a cold make -j16" "$(grep -c 'large/1/xz-utils[^"]*/xz/file_io\.c"' opened)" "the limit" 1 1 ' '

# after_edit WHAT SCRIPT: what --annotate adds to a compile that follows the edit. With true as the compiler, that is all
# that is measured.
after_edit() {
  echo "$2" >edit.sh
  compile="true -I$lz4/lib -c $source -o 1.o"
  ours=$(median_ms "dft-cc --annotate $compile" --prepare "sh edit.sh $source")
  ratio_row "dft-cc --annotate, $lines, after $1" "$(jq -n "$ours - $(median_ms "dft-cc $compile") | round")" "the limit" 200 1
  sh edit.sh "$source"
  # shellcheck disable=SC2086
  ratio_row "... its memory" "$(peak_mb dft-cc --annotate $compile)" "the limit" 100 1 MB
}
# shellcheck disable=SC2016
{
  after_edit 'an edit of a comment' 'echo "/* $$ */" >>"$1"'
  after_edit 'a new function that does I/O' 'echo "int added_$$(FILE* file) { return fflush(file); }" >>"$1"'
  ratio_row "... the link that follows, which analyses the tree" \
    "$(median_ms 'dft-cc --annotate true 1.o' --prepare "sh -c 'sh edit.sh $source && dft-cc --annotate $compile'")" \
    "dft-annotate list" "$(median_ms 'dft-annotate list large')" -
}
