dft_add_library(probe dft_support dft_trace)
dft_add_command(probe)
target_link_libraries(dft-probe PRIVATE dft_vendor)

# The probe has to start in order to explain an old libstdc++ in LD_LIBRARY_PATH, and only DT_RPATH outranks that.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.so.6
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
if(IS_ABSOLUTE "${runtime}" AND NOT DFT_SELF_CONTAINED)
  get_filename_component(runtime "${runtime}" REALPATH)
  get_filename_component(runtime "${runtime}" DIRECTORY)
  set_property(TARGET dft-probe APPEND PROPERTY INSTALL_RPATH "${runtime}/.")
  target_link_options(dft-probe PRIVATE LINKER:--disable-new-dtags)
endif()
