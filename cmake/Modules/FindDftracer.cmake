# Part of dftracer-kit. SPDX-License-Identifier: MIT

#[=======================================================================[.rst:
FindDftracer
------------

Finds the DFTracer I/O tracer, from ``pip install dftracer`` or in a prefix, and proves that it links and loads::

  find_package(Dftracer [<version>|<range>] [EXACT] [QUIET] [REQUIRED] [COMPONENTS MPI HDF5])

The version is DFTracer's release, such as 2.2.0. The components say what DFTracer was built with.

Imported Targets
^^^^^^^^^^^^^^^^

``dftracer::dftracer_core``
  DFTracer, if found. It carries the rpath, which stays in the installed program.

``dftracer::annotations``
  Always defined: DFTracer if found, else a header whose macros do nothing.

Result Variables
^^^^^^^^^^^^^^^^

``Dftracer_FOUND``, ``Dftracer_<component>_FOUND``, ``Dftracer_VERSION``
  As usual.

``Dftracer_INCLUDE_DIRS``, ``Dftracer_LIBRARIES``, ``Dftracer_LIBRARY_DIRS``
  For code that does not use the targets.

``Dftracer_ANNOTATIONS``
  ``dftracer::annotations`` for a target that is installed and exported: its users get plain linker flags, or nothing.

``Dftracer_PRELOAD_LIBRARY``
  The library for ``LD_PRELOAD``.

Hints
^^^^^

``Dftracer_ROOT`` or ``DFTRACER_ROOT``, as a variable or in the environment
  A prefix, venv or site-packages folder. No other is tried, and unless ``QUIET`` is given, a root that does not work
  stops the configure. ``no`` switches DFTracer off.

``DFTRACER_RPATH``
  ``OFF`` leaves the rpath out, as ``CMAKE_SKIP_RPATH`` and ``CMAKE_SKIP_INSTALL_RPATH`` do.

Without a root, ``dft-config`` tries ``DFTRACER_PREFIX``, ``DFTRACER_DIR``, ``DFTRACER_INSTALL_DIR``,
``CMAKE_PREFIX_PATH``, the active environment, the project's ``.venv``, ``python3`` and the system. A build folder
keeps the install that it found until one of these CMake variables changes or a root is given.

Example
^^^^^^^

.. code-block:: cmake

  find_package(Dftracer REQUIRED)
  target_link_libraries(app PRIVATE dftracer::dftracer_core)
#]=======================================================================]

if(CMAKE_VERSION VERSION_LESS 3.16)
  message(FATAL_ERROR "FindDftracer needs CMake 3.16 or later")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.16...3.31)

# Sets <out> to the resolver: vendored beside this file, in the kit's own tree, or on PATH.
function(_dftracer_find_resolver here out)
  foreach(resolver "${here}/dftracer-kit/scripts/dft-config" "${here}/../../scripts/dft-config")
    if(EXISTS "${resolver}")
      set(${out} "${resolver}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  find_program(Dftracer_CONFIG_EXECUTABLE dft-config DOC "dftracer-kit's resolver" NO_CMAKE_FIND_ROOT_PATH)
  mark_as_advanced(Dftracer_CONFIG_EXECUTABLE)
  if(NOT Dftracer_CONFIG_EXECUTABLE)
    message(FATAL_ERROR "FindDftracer.cmake needs dft-config. Put it on PATH, or copy both in with: dft-probe vendor")
  endif()
  set(${out} "${Dftracer_CONFIG_EXECUTABLE}" PARENT_SCOPE)
endfunction()

# Sets <out> to the command that asks the resolver, with this project's hints.
function(_dftracer_command resolver work out)
  set(root "${Dftracer_ROOT}")
  if(root STREQUAL "")
    set(root "${DFTRACER_ROOT}")
  endif()
  list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
  set(command env)
  foreach(hint DFTRACER_PREFIX DFTRACER_DIR DFTRACER_INSTALL_DIR)
    if(${hint})
      list(APPEND command "${hint}=${${hint}}")
    endif()
  endforeach()
  list(APPEND command sh "${resolver}" --describe --project "${CMAKE_SOURCE_DIR}" --work-dir "${work}" "--root=${root}"
                      "--prefix-path=${prefixes}")

  # A reconfigure may come from a shell with no venv, so the same hints keep the same install.
  string(MD5 hints "${command}")
  set(dft_hints ${hints} PARENT_SCOPE)
  list(APPEND command "--previous=${_Dftracer_TAKEN_${hints}}")
  if(CMAKE_SKIP_RPATH OR CMAKE_SKIP_INSTALL_RPATH OR (DEFINED DFTRACER_RPATH AND NOT DFTRACER_RPATH))
    list(APPEND command --no-rpath)
  endif()
  set(${out} "${command}" PARENT_SCOPE)
endfunction()

# Sets dft_<key> in the caller for each key=value line of the resolver's answer; a repeated key gives a list.
function(_dftracer_resolve here work)
  _dftracer_find_resolver("${here}" resolver)
  file(MAKE_DIRECTORY "${work}")
  _dftracer_command("${resolver}" "${work}" command)
  set(dft_hints ${dft_hints} PARENT_SCOPE)
  execute_process(COMMAND ${command} WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" OUTPUT_VARIABLE answer
                  ERROR_VARIABLE complaint)
  if(answer STREQUAL "")
    message(FATAL_ERROR "${resolver} failed:\n${complaint}")
  elseif(NOT complaint STREQUAL "")
    _dftracer_status("${complaint}")
  endif()
  # Only messages can hold these characters, which would split or join list items.
  string(REGEX REPLACE "[][;\\]" "?" answer "${answer}")
  string(REPLACE "\n" ";" lines "${answer}")
  foreach(key error message help named evidence off_cflag version version_exact location prefix includedir core libdir
              preload features link_test cflag ldflag lib)
    set(values ${lines})
    list(FILTER values INCLUDE REGEX "^${key}=")
    list(TRANSFORM values REPLACE "^${key}=(.*)" "\\1")
    set(dft_${key} "${values}" PARENT_SCOPE)
  endforeach()
endfunction()

function(_dftracer_set_includes target flags)
  list(TRANSFORM flags REPLACE "^-I(.*)" "\\1" OUTPUT_VARIABLE folders)
  if(CMAKE_VERSION VERSION_LESS 3.23)
    # These versions can only write -isystem for an imported target, which loses to another DFTracer in CPATH.
    set_target_properties(${target} PROPERTIES INTERFACE_COMPILE_OPTIONS "${flags}")
  elseif(CMAKE_VERSION VERSION_LESS 3.25)
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}" IMPORTED_NO_SYSTEM ON)
  else()
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}" SYSTEM OFF)
  endif()
endfunction()

function(_dftracer_define_core target)
  if(NOT TARGET ${target})
    add_library(${target} UNKNOWN IMPORTED)
  endif()
  # Spelled DIR/. because an rpath that repeats CMake's own is removed with it at install time.
  list(TRANSFORM dft_ldflag APPEND "/.")
  # As libraries rather than link options, which older projects lose behind a static library. These are not quoted.
  set(flags ${dft_ldflag} ${dft_lib})
  list(TRANSFORM flags REPLACE "^-Wl,(.*[ ()&'!{}].*)" "-Wl,\"\\1\"")
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${dft_core}" INTERFACE_LINK_LIBRARIES "${flags}")
  _dftracer_set_includes(${target} "${dft_cflag}")
endfunction()

# Sets <out> to the cause if a program cannot link or load, else to "". A pass is cached with all that it rests on.
function(_dftracer_test work out)
  set(${out} "" PARENT_SCOPE)
  if(CMAKE_CXX_COMPILER_LOADED)
    set(language CXX)
    set(source "${work}/link_test.cpp")
  elseif(CMAKE_C_COMPILER_LOADED)
    set(language C)
    set(source "${work}/link_test.c")
  else()
    _dftracer_status("link test skipped: neither C nor C++ is enabled")
    return()
  endif()
  set(libraries dftracer::_link_test)
  if(TARGET MPI::MPI_${language} AND dft_features MATCHES mpi)
    list(APPEND libraries MPI::MPI_${language}) # So that the test sees whether it is DFTracer's MPI.
  endif()
  file(TIMESTAMP "${dft_core}" changed)
  string(MD5 inputs "${libraries};${dft_cflag};${dft_ldflag};${dft_lib};${changed};${CMAKE_${language}_COMPILER};\
${CMAKE_${language}_FLAGS};${CMAKE_EXE_LINKER_FLAGS}")
  if(_Dftracer_PASSED_${inputs})
    return()
  endif()

  _dftracer_define_core(dftracer::_link_test)
  file(WRITE "${source}" "#include \"${dft_link_test}\"\n")
  # A toolchain file may ask for a static library, which would pass with nothing linked.
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  try_compile(_Dftracer_LINKS "${work}/test" SOURCES "${source}" LINK_LIBRARIES ${libraries}
              OUTPUT_VARIABLE output COPY_FILE "${work}/link_test")
  file(WRITE "${work}/link_test.log" "${output}")
  if(NOT _Dftracer_LINKS)
    string(REGEX MATCH "[^\n]*(error:|undefined|cannot find|not found|ld[.a-z]*: )[^\n]*" line "${output}")
    set(${out} "a program cannot be linked with ${dft_core}: ${line} (see ${work}/link_test.log)" PARENT_SCOPE)
    return()
  endif()

  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    _dftracer_status("run test skipped: cross-compiling with no emulator")
  elseif(CMAKE_SKIP_RPATH)
    _dftracer_status("run test skipped: there is no rpath")
  else()
    execute_process(COMMAND env LD_BIND_NOW=1 DFTRACER_ENABLE=0 ${CMAKE_CROSSCOMPILING_EMULATOR} "${work}/link_test"
                    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output TIMEOUT 60)
    if(NOT status EQUAL 0)
      set(${out} "a program linked with ${dft_core} fails (${status}): ${output}" PARENT_SCOPE)
      return()
    endif()
  endif()
  set(_Dftracer_PASSED_${inputs} TRUE CACHE INTERNAL "DFTracer's link test passed")
endfunction()

function(_dftracer_status text)
  if(NOT Dftracer_FIND_QUIETLY)
    message(STATUS "Dftracer: ${text}")
  endif()
endfunction()

# Sets <out> to why the install that the resolver took, or its failure to take one, will not do; else to "".
function(_dftracer_fault work out)
  if(dft_error)
    list(TRANSFORM dft_evidence APPEND "\n")
    list(JOIN dft_evidence "      " evidence)
    set(fault "[${dft_error}] ${dft_message}\n      ${evidence}      help: ${dft_help}")
  else()
    _dftracer_test("${work}" fault)
    if(NOT fault STREQUAL "")
      string(REGEX REPLACE "[][;]" "?" fault "${fault}")
      set(fault "[link-failed] ${fault}\n      help: run dft-probe --root \"${dft_location}\" to find the cause")
    endif()
  endif()
  set(${out} "${fault}" PARENT_SCOPE)
endfunction()

# Sets <out> to the fix for a version or component that the install does not meet, else to "".
function(_dftracer_advice out)
  set(advice "")
  if(Dftracer_FIND_VERSION)
    set(advice "help: for another version, pip install it, or name its folder with -DDftracer_ROOT. ")
    if(dft_version_exact STREQUAL "no")
      string(APPEND advice "A prefix does not record its release, so ${dft_version} is only a floor. ")
    endif()
  endif()
  if(Dftracer_FIND_COMPONENTS)
    string(APPEND advice "The components are MPI and HDF5, and only a build from source has them.")
  endif()
  set(${out} "${advice}" PARENT_SCOPE)
endfunction()

function(_dftracer_define_annotations)
  if(NOT TARGET dftracer::annotations)
    add_library(dftracer::annotations INTERFACE IMPORTED)
  endif()
  if(TARGET dftracer::dftracer_core)
    _dftracer_set_includes(dftracer::annotations "")
    set_target_properties(dftracer::annotations PROPERTIES INTERFACE_LINK_LIBRARIES dftracer::dftracer_core)
  else()
    _dftracer_set_includes(dftracer::annotations "${dft_off_cflag}")
  endif()
endfunction()

function(_dftracer_main here)
  set(work "${CMAKE_BINARY_DIR}/CMakeFiles/Dftracer")
  _dftracer_resolve("${here}" "${work}")
  _dftracer_fault("${work}" fault)
  set(Dftracer_LIBRARY "")
  if(fault STREQUAL "")
    set(Dftracer_LIBRARY "${dft_core}")
    _dftracer_advice(fault)
  endif()
  if(dft_error STREQUAL "switched-off")
    _dftracer_status("switched off")
    set(Dftracer_FIND_QUIETLY TRUE)
  elseif(dft_named AND NOT Dftracer_FIND_QUIETLY)
    set(Dftracer_FIND_REQUIRED TRUE)
  endif()
  foreach(component MPI HDF5)
    string(TOLOWER ${component} feature)
    set(Dftracer_${component}_FOUND FALSE)
    if(" ${dft_features} " MATCHES " ${feature} ")
      set(Dftracer_${component}_FOUND TRUE)
    endif()
    set(Dftracer_${component}_FOUND ${Dftracer_${component}_FOUND} PARENT_SCOPE)
  endforeach()

  set(Dftracer_VERSION "${dft_version}")
  set(ranges "")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    set(ranges HANDLE_VERSION_RANGE)
  endif()
  set(FPHSA_NAME_MISMATCHED TRUE) # The lower-case shim includes this file too.
  include(FindPackageHandleStandardArgs)
  find_package_handle_standard_args(Dftracer REQUIRED_VARS Dftracer_LIBRARY VERSION_VAR Dftracer_VERSION ${ranges}
                                    HANDLE_COMPONENTS REASON_FAILURE_MESSAGE "${fault}")
  set(Dftracer_FOUND ${Dftracer_FOUND} PARENT_SCOPE)
  set(Dftracer_VERSION "${dft_version}" PARENT_SCOPE)
  set(_dftracer_fault "${fault}" PARENT_SCOPE)
  if(Dftracer_FOUND)
    set(_Dftracer_TAKEN_${dft_hints} "${dft_prefix}" CACHE INTERNAL "The DFTracer that these hints led to")
    # An upgrade renames a wheel's library, and rewrites this header.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${dft_includedir}/dftracer/dftracer.h")
    _dftracer_define_core(dftracer::dftracer_core)
    list(TRANSFORM dft_cflag REPLACE "^-I(.*)" "\\1" OUTPUT_VARIABLE folders)
    set(Dftracer_INCLUDE_DIRS "${folders}" PARENT_SCOPE)
    set(Dftracer_LIBRARIES dftracer::dftracer_core PARENT_SCOPE)
    set(Dftracer_LIBRARY_DIRS "${dft_libdir}" PARENT_SCOPE)
    set(Dftracer_PRELOAD_LIBRARY "${dft_preload}" PARENT_SCOPE)
  endif()
  _dftracer_define_annotations()
  set(exportable "")
  if(TARGET dftracer::dftracer_core)
    get_target_property(exportable dftracer::dftracer_core INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM exportable REPLACE "^(.+)$" "$<INSTALL_INTERFACE:\\1>")
  endif()
  set(Dftracer_ANNOTATIONS "$<BUILD_INTERFACE:dftracer::annotations>" ${exportable} PARENT_SCOPE)
endfunction()

_dftracer_main("${CMAKE_CURRENT_LIST_DIR}")
cmake_policy(POP)
