# Serves find_package(dftracer) with the targets and variables of DFTracer's own package, through
# FindDftracer.cmake. The folder that `dft-config --cmakedir` prints includes this file, with
# _dftracer_shim_root set.
# Part of dftracer-kit. SPDX-License-Identifier: MIT

# This is a function so that the root and the module's request stay out of the caller's scope.
function(_dftracer_shim here)
  set(Dftracer_ROOT "${_dftracer_shim_root}")
  # This root is where the package was found, whatever the project thinks of other roots.
  set(CMAKE_FIND_USE_PACKAGE_ROOT_PATH TRUE)
  set(Dftracer_FIND_QUIETLY TRUE)
  # The version file has judged the version. Components are ignored, as some projects pass a stray
  # IMPORTED.
  foreach(request REQUIRED VERSION VERSION_RANGE COMPONENTS)
    unset(Dftracer_FIND_${request})
  endforeach()
  include("${here}/../Modules/FindDftracer.cmake")

  set(${CMAKE_FIND_PACKAGE_NAME}_FOUND ${Dftracer_FOUND} PARENT_SCOPE)
  set(DFTRACER_FOUND ${Dftracer_FOUND} PARENT_SCOPE)
  if(NOT Dftracer_FOUND)
    set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE "${_dftracer_failure_reason}" PARENT_SCOPE)
    return()
  endif()
  get_target_property(core dftracer::dftracer_core IMPORTED_LOCATION)
  get_target_property(type dftracer::dftracer_core TYPE)
  string(REPLACE _LIBRARY "" type ${type})
  foreach(target dftracer dftracer_core dftracer_preload dftracer::dftracer_preload)
    set(library "${core}")
    if(target MATCHES "preload$")
      set(library "${Dftracer_PRELOAD_LIBRARY}")
      # It lies in another folder than a wheel's core, so it needs CMake's own rpath.
      set(type UNKNOWN)
    endif()
    if(library AND NOT TARGET ${target})
      add_library(${target} ${type} IMPORTED)
      set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${library}"
                                                 INTERFACE_LINK_LIBRARIES dftracer::dftracer_core)
    endif()
  endforeach()
  set(DFTRACER_LIBRARIES dftracer PARENT_SCOPE)
  foreach(result INCLUDE_DIRS LIBRARY_DIRS VERSION)
    set(DFTRACER_${result} "${Dftracer_${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

_dftracer_shim("${CMAKE_CURRENT_LIST_DIR}")
