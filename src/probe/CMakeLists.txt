dft_add_library(probe dft_support dft_trace)
target_link_libraries(dft_probe PRIVATE libelf::libelf)
dft_add_command(probe)
