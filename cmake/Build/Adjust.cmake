# dft-probe install has CMake read this file in DFTracer's project and in each of its dependencies.
include_guard(GLOBAL)

# Upstream's rpaths name the place of the build, and folders relative to a program's working
# directory.
function(dft_adjust_libraries)
  foreach(target gotcha brahma cpp-logger dftracer_core dftracer_preload)
    if(TARGET ${target})
      set_target_properties(${target} PROPERTIES
        INSTALL_RPATH "${DFT_RPATH}" INSTALL_RPATH_USE_LINK_PATH OFF BUILD_WITH_INSTALL_RPATH ON)
    endif()
  endforeach()
  foreach(target dftracer_core dftracer_preload)
    if(TARGET ${target})
      target_link_options(${target} PRIVATE
        "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/private.map")
    endif()
  endforeach()
endfunction()

# The targets exist only at the end of the project.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL dft_adjust_libraries)
