dft_add_library(annotate dft_support tomlplusplus::tomlplusplus)
# Position-independent code would otherwise not inline the parser's many small functions.
target_compile_options(dft_annotate PRIVATE -fno-semantic-interposition)
dft_add_command(annotate)
