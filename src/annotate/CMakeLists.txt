dft_add_library(annotate dft_support tomlplusplus::tomlplusplus)
# Position-independent code would otherwise not inline the parser's many small functions.
target_compile_options(dft_annotate PRIVATE -fno-semantic-interposition)
# As one large unit it would reach gcc's limit on inlining.
target_compile_options(dft_annotate PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:--param=inline-unit-growth=150>)
dft_add_command(annotate)
