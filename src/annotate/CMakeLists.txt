dft_add_library(annotate dft_support tomlplusplus::tomlplusplus)
dft_add_command(annotate)
