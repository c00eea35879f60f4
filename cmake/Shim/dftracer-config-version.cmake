# Judges the version in find_package(dftracer <version>). See dftracer-config.cmake.
# Part of dftracer-kit. SPDX-License-Identifier: MIT
execute_process(COMMAND sh "${CMAKE_CURRENT_LIST_DIR}/../../scripts/dft-config"
                        --root "${_dftracer_shim_root}" --describe
                        --work-dir "${CMAKE_BINARY_DIR}/CMakeFiles/Dftracer"
                OUTPUT_VARIABLE answer ERROR_QUIET)
if(NOT answer MATCHES "^version=([^\n]*).*library_version=(([0-9]+)[^\n]*)")
  # Let the package load, so that it can say what is wrong with the install.
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
  return()
endif()
set(PACKAGE_VERSION "${CMAKE_MATCH_1}")
set(library_version "${CMAKE_MATCH_2}")
set(library_major "${CMAKE_MATCH_3}")

# DFTracer's own package reports its library's version (4.3.0 for release 2.2.0), so projects ask
# for either.
set(judged "${PACKAGE_VERSION}")
if(PACKAGE_FIND_VERSION_MAJOR EQUAL library_major)
  set(judged "${library_version}")
endif()
if(judged VERSION_LESS PACKAGE_FIND_VERSION)
  return()
endif()
if(PACKAGE_FIND_VERSION_RANGE)
  if(judged VERSION_GREATER PACKAGE_FIND_VERSION_MAX)
    return()
  elseif(judged VERSION_EQUAL PACKAGE_FIND_VERSION_MAX
         AND PACKAGE_FIND_VERSION_RANGE_MAX MATCHES "^EXCLUDE")
    return()
  endif()
endif()
set(PACKAGE_VERSION_COMPATIBLE TRUE)
if(judged VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
