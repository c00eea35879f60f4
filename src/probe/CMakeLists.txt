dft_add_library(probe dft_support dft_trace dft_report ZLIB::ZLIB)
dft_add_command(probe)

# Launchers start this on other nodes; it lies beside the guard.
add_executable(dft-forward run/forward/main.cpp)
target_include_directories(dft-forward PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_options(dft-forward PRIVATE -Wall -Wextra -fno-exceptions
                                           $<$<BOOL:${DFT_WARNINGS_AS_ERRORS}>:-Werror>)
set_target_properties(dft-forward PROPERTIES LINKER_LANGUAGE C
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/dftracer-kit")
target_link_options(dft-forward PRIVATE LINKER:--as-needed)
add_dependencies(dft-probe dft-forward dft-guard)
install(TARGETS dft-forward DESTINATION "${DFT_LIBDIR}/dftracer-kit")
if(TARGET probe_tests)
  target_compile_definitions(probe_tests PRIVATE DFT_FORWARDER="$<TARGET_FILE:dft-forward>")
  add_dependencies(probe_tests dft-forward)
endif()

# The probe has to start in order to explain an old libstdc++ in LD_LIBRARY_PATH, and only
# DT_RPATH outranks that.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.so.6
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
if(IS_ABSOLUTE "${runtime}" AND NOT DFT_SELF_CONTAINED)
  get_filename_component(runtime "${runtime}" REALPATH)
  get_filename_component(runtime "${runtime}" DIRECTORY)
  set_property(TARGET dft-probe APPEND PROPERTY INSTALL_RPATH "${runtime}/.")
  target_link_options(dft-probe PRIVATE LINKER:--disable-new-dtags)
endif()
