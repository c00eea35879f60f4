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
  ``dftracer::annotations`` for a library that is exported. Its users need no kit: they get plain linker flags and, if
  the link is ``PUBLIC``, a copy of the headers that is installed with the library.

``Dftracer_LDFLAGS``
  The linker flags as one string, for the ``.pc`` file of such a library. Empty without DFTracer.

``Dftracer_PRELOAD_LIBRARY``
  The library for ``LD_PRELOAD``.

Hints
^^^^^

``Dftracer_ROOT`` or ``DFTRACER_ROOT``, as a variable or in the environment
  A prefix, venv or site-packages folder, or a list of them. No other is tried, and unless ``QUIET`` is given, a root
  that does not work stops the configure. ``no`` switches DFTracer off.

``DFTRACER_RPATH``
  ``OFF`` leaves the rpath out, as ``CMAKE_SKIP_RPATH`` and ``CMAKE_SKIP_INSTALL_RPATH`` do. ``origin`` gives
  the rpath of a Python module that is installed beside DFTracer.

Without a root, ``dft-config`` tries ``DFTRACER_PREFIX``, ``DFTRACER_DIR``, ``DFTRACER_INSTALL_DIR``,
``CMAKE_PREFIX_PATH``, the active environment, the project's ``.venv``, ``python3`` and the system. A build folder
keeps the install that it found until one of these CMake variables changes or a root is given. The search honours
``CMAKE_FIND_ROOT_PATH``, ``CMAKE_IGNORE_PREFIX_PATH`` and their relatives as ``find_library`` does.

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

# Sets <out> to the resolver's options for the variables that steer find_library.
function(_dftracer_search_options out)
  set(prefixes "")
  if(NOT DEFINED CMAKE_FIND_USE_CMAKE_PATH OR CMAKE_FIND_USE_CMAKE_PATH)
    list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
  endif()
  set(ignored ${CMAKE_IGNORE_PREFIX_PATH} ${CMAKE_SYSTEM_IGNORE_PREFIX_PATH} ${CMAKE_IGNORE_PATH}
              ${CMAKE_SYSTEM_IGNORE_PATH})
  list(JOIN ignored ":" ignored)
  set(options "--prefix-path=${prefixes}" "--ignore=${ignored}")

  set(roots ${CMAKE_FIND_ROOT_PATH} ${CMAKE_SYSROOT_COMPILE} ${CMAKE_SYSROOT_LINK} ${CMAKE_SYSROOT})
  if(roots AND NOT CMAKE_FIND_ROOT_PATH_MODE_LIBRARY STREQUAL "NEVER")
    list(APPEND roots ${CMAKE_STAGING_PREFIX})
    list(JOIN roots ":" roots)
    list(APPEND options "--find-root=${roots}")
    if(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY STREQUAL "ONLY")
      list(APPEND options --find-root-only)
    endif()
  endif()
  set(${out} "${options}" PARENT_SCOPE)
endfunction()

# Sets <out> to the command that asks the resolver, with this project's hints.
function(_dftracer_command resolver work out)
  list(JOIN Dftracer_ROOT ":" root)
  if(CMAKE_DISABLE_FIND_PACKAGE_Dftracer)
    set(root no) # find_package skips this file then, so the project has included it for the off switch.
  elseif(root STREQUAL "")
    list(JOIN DFTRACER_ROOT ":" root)
  endif()
  set(command env)
  foreach(hint DFTRACER_PREFIX DFTRACER_DIR DFTRACER_INSTALL_DIR)
    if(${hint})
      list(APPEND command "${hint}=${${hint}}")
    endif()
  endforeach()
  if(DEFINED CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH AND NOT CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH)
    list(APPEND command CMAKE_PREFIX_PATH=)
  endif()
  _dftracer_search_options(options)
  list(APPEND command sh "${resolver}" --describe --project "${CMAKE_SOURCE_DIR}" --work-dir "${work}" "--root=${root}"
                      ${options})

  # A reconfigure may come from a shell with no venv, so the same hints keep the same install.
  string(MD5 hints "${command}")
  set(dft_hints ${hints} PARENT_SCOPE)
  list(APPEND command "--previous=${_Dftracer_TAKEN_${hints}}")
  if(CMAKE_SKIP_RPATH OR CMAKE_SKIP_INSTALL_RPATH OR (DEFINED DFTRACER_RPATH AND NOT DFTRACER_RPATH))
    list(APPEND command --no-rpath)
  elseif(DFTRACER_RPATH STREQUAL "origin")
    list(INSERT command 1 DFTRACER_RPATH=origin)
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
  foreach(key error message help named kit evidence off_cflag version version_exact location prefix core libdir preload
              features link_test cflag ldflag lib wheel_rpath watch)
    set(values ${lines})
    list(FILTER values INCLUDE REGEX "^${key}=")
    list(TRANSFORM values REPLACE "^${key}=(.*)" "\\1")
    set(dft_${key} "${values}" PARENT_SCOPE)
  endforeach()
endfunction()

# Links and runs a program in <language>. Sets <out> to PASSED, NO_LINK or NO_START, and <out>_cause to the cause.
# A pass is cached with all that it rests on.
function(_dftracer_test_language work language extension out)
  set(${out} PASSED PARENT_SCOPE)
  set(libraries dftracer::_link_test)
  if(TARGET MPI::MPI_${language} AND dft_features MATCHES mpi)
    list(APPEND libraries MPI::MPI_${language}) # So that the test sees whether it is DFTracer's MPI.
  endif()
  file(TIMESTAMP "${dft_core}" changed)
  string(MD5 inputs "${language};${libraries};${dft_cflag};${dft_ldflag};${dft_lib};${changed};\
${CMAKE_${language}_COMPILER};${CMAKE_${language}_FLAGS};${CMAKE_EXE_LINKER_FLAGS};${MPI_${language}_LIBRARIES}")
  if(_Dftracer_PASSED_${inputs})
    return()
  endif()

  _dftracer_define_core(dftracer::_link_test)
  set(source "${work}/link_test.${extension}")
  file(WRITE "${source}" "#include \"${dft_link_test}\"\n")
  # A toolchain file may ask for a static library, which would pass with nothing linked.
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  try_compile(_Dftracer_LINKS "${work}/test" SOURCES "${source}" LINK_LIBRARIES ${libraries}
              OUTPUT_VARIABLE output COPY_FILE "${work}/link_test")
  file(WRITE "${source}.log" "${output}")
  if(NOT _Dftracer_LINKS)
    string(REGEX MATCH "[^\n]*(error:|undefined|cannot find|not found|ld[.a-z]*: )[^\n]*" line "${output}")
    set(${out} NO_LINK PARENT_SCOPE)
    set(${out}_cause "a ${language} program cannot be linked with ${dft_core}: ${line} (see ${source}.log)" PARENT_SCOPE)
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
      set(${out} NO_START PARENT_SCOPE)
      set(${out}_cause "a ${language} program linked with ${dft_core} fails (${status}): ${output}" PARENT_SCOPE)
      return()
    endif()
  endif()
  set(_Dftracer_PASSED_${inputs} TRUE CACHE INTERNAL "DFTracer's link test passed")
endfunction()

# Sets <out> to the cause if DFTracer cannot be used, else to "". A language that does not build leaves the other
# usable, and fails again where it is used. A program that builds and does not start would go unseen, so that is final.
function(_dftracer_test work out)
  set(cause "")
  set(usable FALSE)
  foreach(extension c cxx)
    string(TOUPPER ${extension} language)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    _dftracer_test_language("${work}" ${language} ${extension} result)
    if(result STREQUAL "NO_START")
      set(${out} "${result_cause}" PARENT_SCOPE)
      return()
    elseif(result STREQUAL "PASSED")
      set(usable TRUE)
    elseif(cause STREQUAL "")
      set(cause "${result_cause}")
    endif()
  endforeach()
  if(NOT usable AND cause STREQUAL "")
    _dftracer_status("link test skipped: neither C nor C++ is enabled")
  elseif(usable AND NOT cause STREQUAL "")
    _dftracer_status("only one of C and C++ can use it: ${cause}")
    set(cause "")
  endif()
  set(${out} "${cause}" PARENT_SCOPE)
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
    string(APPEND advice "The components are MPI and HDF5, and dft-probe install builds a DFTracer with them.")
  endif()
  set(${out} "${advice}" PARENT_SCOPE)
endfunction()

function(_dftracer_main here)
  set(work "${CMAKE_BINARY_DIR}/CMakeFiles/Dftracer")
  _dftracer_resolve("${here}" "${work}")
  if(dft_kit STREQUAL "")
    message(FATAL_ERROR "[${dft_error}] ${dft_message}\n  help: ${dft_help}")
  endif()
  include("${dft_kit}/cmake/Modules/DftracerTargets.cmake")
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
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${dft_watch})
    _dftracer_define_core(dftracer::dftracer_core)
    list(TRANSFORM dft_cflag REPLACE "^-I(.*)" "\\1" OUTPUT_VARIABLE folders)
    set(Dftracer_INCLUDE_DIRS "${folders}" PARENT_SCOPE)
    set(Dftracer_LIBRARIES dftracer::dftracer_core PARENT_SCOPE)
    set(Dftracer_LIBRARY_DIRS "${dft_libdir}" PARENT_SCOPE)
    set(Dftracer_PRELOAD_LIBRARY "${dft_preload}" PARENT_SCOPE)
  endif()
  _dftracer_define_annotations()
  _dftracer_define_exportable("${Dftracer_FOUND}" exportable)
  set(Dftracer_ANNOTATIONS "${exportable}" PARENT_SCOPE)
  _dftracer_plain_flags(flags)
  set(Dftracer_LDFLAGS "${flags}" PARENT_SCOPE)
endfunction()

_dftracer_main("${CMAKE_CURRENT_LIST_DIR}")
cmake_policy(POP)
