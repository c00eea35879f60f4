# Part of dftracer-kit. SPDX-License-Identifier: MIT

#[=======================================================================[.rst:
FindDftracer
------------

Finds the DFTracer I/O tracer, from ``pip install dftracer`` or in a prefix, and proves that it
links and loads::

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
  ``dftracer::annotations`` for a library that is exported. Its users need no kit: they get plain
  linker flags and, if the link is ``PUBLIC``, a copy of the headers that is installed with the
  library.

``Dftracer_LDFLAGS``
  The linker flags as one string, for the ``.pc`` file of such a library. Empty without DFTracer.

``Dftracer_PRELOAD_LIBRARY``
  The library for ``LD_PRELOAD``.

Hints
^^^^^

``Dftracer_ROOT`` or ``DFTRACER_ROOT``, as a variable or in the environment
  A prefix, venv or site-packages folder, or a list of them. No other is tried, and unless ``QUIET``
  is given, a root that does not work stops the configure. ``no`` switches DFTracer off.

``DFTRACER_RPATH``
  ``OFF`` leaves the rpath out, as ``CMAKE_SKIP_RPATH`` and ``CMAKE_SKIP_INSTALL_RPATH`` do.
  ``origin`` gives the rpath of a Python module that is installed beside DFTracer.

Without a root, ``dft-config`` tries ``DFTRACER_PREFIX``, ``DFTRACER_DIR``,
``DFTRACER_INSTALL_DIR``, ``CMAKE_PREFIX_PATH``, the active environment, the project's ``.venv``,
``python3`` and the system. A build folder keeps the install that it found until one of these CMake
variables changes or a root is given. The search honours ``CMAKE_FIND_ROOT_PATH``,
``CMAKE_IGNORE_PREFIX_PATH`` and their relatives as ``find_library`` does. In particular, with
``CMAKE_FIND_USE_PACKAGE_ROOT_PATH`` off, every root but ``no`` is ignored.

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

# dft-config, the resolver, does the search. This file passes CMake's hints to it, tests its answer
# and reports the result. The answer is kept in variables named dft_<key>, which _dftracer_main
# holds and the functions that it calls read.

function(_dftracer_status text)
  if(NOT Dftracer_FIND_QUIETLY)
    message(STATUS "Dftracer: ${text}")
  endif()
endfunction()

# ---- Asking the resolver

# Sets <out> to the resolver: vendored beside this file, in the kit's own tree, or on PATH.
function(_dftracer_find_resolver here out)
  foreach(resolver "${here}/dftracer-kit/scripts/dft-config" "${here}/../../scripts/dft-config")
    if(EXISTS "${resolver}")
      set(${out} "${resolver}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  find_program(Dftracer_CONFIG_EXECUTABLE dft-config
               DOC "dftracer-kit's resolver" NO_CMAKE_FIND_ROOT_PATH)
  mark_as_advanced(Dftracer_CONFIG_EXECUTABLE)
  if(NOT Dftracer_CONFIG_EXECUTABLE)
    message(FATAL_ERROR "FindDftracer.cmake needs dft-config. "
                        "Put it on PATH, or copy both in with: dft-probe vendor")
  endif()
  set(${out} "${Dftracer_CONFIG_EXECUTABLE}" PARENT_SCOPE)
endfunction()

# Sets <out> to whether the project ignores <root>. A false constant, such as "no", names no place
# to search, so it still switches DFTracer off.
function(_dftracer_ignores_root root out)
  set(${out} FALSE PARENT_SCOPE)
  if(DEFINED CMAKE_FIND_USE_PACKAGE_ROOT_PATH AND NOT CMAKE_FIND_USE_PACKAGE_ROOT_PATH)
    if(root OR root STREQUAL "")
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Sets <out> to the root that a CMake variable names. The resolver reads the environment's itself.
function(_dftracer_root out)
  list(JOIN Dftracer_ROOT ":" root)
  if(root STREQUAL "")
    list(JOIN DFTRACER_ROOT ":" root)
  endif()
  _dftracer_ignores_root("${root}" ignored)
  if(CMAKE_DISABLE_FIND_PACKAGE_Dftracer)
    # find_package skips this file then, so the project has included it for the off switch.
    set(root no)
  elseif(ignored)
    set(root "")
  endif()
  set(${out} "${root}" PARENT_SCOPE)
endfunction()

# Sets <out> to the changes to the resolver's environment, as NAME=VALUE.
function(_dftracer_search_environment out)
  set(settings "")
  foreach(hint DFTRACER_PREFIX DFTRACER_DIR DFTRACER_INSTALL_DIR)
    if(${hint})
      list(APPEND settings "${hint}=${${hint}}")
    endif()
  endforeach()
  foreach(variable Dftracer_ROOT DFTRACER_ROOT)
    _dftracer_ignores_root("$ENV{${variable}}" ignored)
    if(ignored)
      list(APPEND settings ${variable}=)
    endif()
  endforeach()
  if(DEFINED CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH AND NOT CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH)
    list(APPEND settings CMAKE_PREFIX_PATH=)
  endif()
  set(${out} "${settings}" PARENT_SCOPE)
endfunction()

# Sets <out> to the resolver's options for the variables that steer find_library.
function(_dftracer_search_options out)
  set(prefixes "")
  if(NOT DEFINED CMAKE_FIND_USE_CMAKE_PATH OR CMAKE_FIND_USE_CMAKE_PATH)
    list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
  endif()
  set(ignored ${CMAKE_IGNORE_PREFIX_PATH} ${CMAKE_SYSTEM_IGNORE_PREFIX_PATH}
              ${CMAKE_IGNORE_PATH} ${CMAKE_SYSTEM_IGNORE_PATH})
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

# Sets <out> to the command that asks the resolver, and <out_hash> to a hash of the hints in it.
function(_dftracer_command resolver work out out_hash)
  _dftracer_root(root)
  _dftracer_search_environment(settings)
  _dftracer_search_options(options)
  set(command env ${settings} sh "${resolver}" --describe --project "${CMAKE_SOURCE_DIR}"
              --work-dir "${work}" "--root=${root}" ${options})

  # A reconfigure may come from a shell with no venv, so the same hints keep the same install.
  string(MD5 hash "${command}")
  list(APPEND command "--previous=${_Dftracer_TAKEN_${hash}}")

  if(CMAKE_SKIP_RPATH OR CMAKE_SKIP_INSTALL_RPATH
     OR (DEFINED DFTRACER_RPATH AND NOT DFTRACER_RPATH))
    list(APPEND command --no-rpath)
  elseif(DFTRACER_RPATH STREQUAL "origin")
    list(INSERT command 1 DFTRACER_RPATH=origin)
  endif()
  set(${out} "${command}" PARENT_SCOPE)
  set(${out_hash} ${hash} PARENT_SCOPE)
endfunction()

# Sets dft_<key> in the caller for each key=value line of the resolver's answer. A repeated key
# gives a list. Also sets dft_hints_hash.
function(_dftracer_resolve here work)
  _dftracer_find_resolver("${here}" resolver)
  file(MAKE_DIRECTORY "${work}")
  _dftracer_command("${resolver}" "${work}" command hash)
  set(dft_hints_hash ${hash} PARENT_SCOPE)
  execute_process(COMMAND ${command} WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
                  OUTPUT_VARIABLE answer ERROR_VARIABLE complaint)
  if(answer STREQUAL "")
    message(FATAL_ERROR "${resolver} failed:\n${complaint}")
  elseif(NOT complaint STREQUAL "")
    _dftracer_status("${complaint}")
  endif()

  # Only messages can hold these characters, which would split or join list items.
  string(REGEX REPLACE "[][;\\]" "?" answer "${answer}")
  string(REPLACE "\n" ";" lines "${answer}")
  foreach(key error message help evidence named kit off_cflag known_features
              version version_exact location prefix core libdir preload features
              link_test cflag ldflag lib wheel_rpath watch)
    set(values ${lines})
    list(FILTER values INCLUDE REGEX "^${key}=")
    list(TRANSFORM values REPLACE "^${key}=(.*)" "\\1")
    set(dft_${key} "${values}" PARENT_SCOPE)
  endforeach()
endfunction()

# ---- Testing the answer

# Links <work>/link_test in <language>. Sets <out> to the cause of a failure, or else to "".
function(_dftracer_try_link work language libraries out)
  _dftracer_define_core(dftracer::_link_test)
  string(TOLOWER ${language} extension)
  set(source "${work}/link_test.${extension}")
  file(WRITE "${source}" "#include \"${dft_link_test}\"\n")
  # A toolchain file may ask for a static library, which would pass with nothing linked.
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  try_compile(_Dftracer_LINKS "${work}/test" SOURCES "${source}" LINK_LIBRARIES ${libraries}
              OUTPUT_VARIABLE output COPY_FILE "${work}/link_test")
  file(WRITE "${source}.log" "${output}")

  set(cause "")
  if(NOT _Dftracer_LINKS)
    set(signs_of_error "error:|undefined|cannot find|not found|ld[.a-z]*: ")
    string(REGEX MATCH "[^\n]*(${signs_of_error})[^\n]*" line "${output}")
    set(cause
        "a ${language} program cannot be linked with ${dft_core}: ${line} (see ${source}.log)")
  endif()
  set(${out} "${cause}" PARENT_SCOPE)
endfunction()

# Runs <work>/link_test if it can run here. Sets <out> to the cause of a failure, or else to "".
function(_dftracer_try_run work language out)
  set(cause "")
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    _dftracer_status("run test skipped: cross-compiling with no emulator")
  elseif(CMAKE_SKIP_RPATH)
    _dftracer_status("run test skipped: there is no rpath")
  else()
    execute_process(COMMAND env LD_BIND_NOW=1 DFTRACER_ENABLE=0 ${CMAKE_CROSSCOMPILING_EMULATOR}
                            "${work}/link_test"
                    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output TIMEOUT 60)
    if(NOT status EQUAL 0)
      set(cause "a ${language} program linked with ${dft_core} fails (${status}): ${output}")
    endif()
  endif()
  set(${out} "${cause}" PARENT_SCOPE)
endfunction()

# Links and runs a program in <language>. Sets <out> to PASSED, NO_LINK or NO_START, and <out_cause>
# to the cause of a failure. A pass is cached under a hash of all that it rests on.
function(_dftracer_test_language work language out out_cause)
  set(libraries dftracer::_link_test)
  if(TARGET MPI::MPI_${language} AND dft_features MATCHES mpi)
    # With the project's MPI linked, the test sees whether that is DFTracer's MPI.
    list(APPEND libraries MPI::MPI_${language})
  endif()
  file(TIMESTAMP "${dft_core}" core_time)
  string(JOIN ";" inputs "${language};${libraries};${dft_cflag};${dft_ldflag};${dft_lib}"
         "${core_time};${CMAKE_${language}_COMPILER};${CMAKE_${language}_FLAGS}"
         "${CMAKE_EXE_LINKER_FLAGS};${MPI_${language}_LIBRARIES}")
  string(MD5 hash "${inputs}")
  if(_Dftracer_PASSED_${hash})
    set(${out} PASSED PARENT_SCOPE)
    return()
  endif()

  set(result NO_LINK)
  _dftracer_try_link("${work}" ${language} "${libraries}" cause)
  if(cause STREQUAL "")
    set(result NO_START)
    _dftracer_try_run("${work}" ${language} cause)
  endif()
  if(cause STREQUAL "")
    set(result PASSED)
    set(_Dftracer_PASSED_${hash} TRUE CACHE INTERNAL "DFTracer's link test passed")
  endif()
  set(${out} ${result} PARENT_SCOPE)
  set(${out_cause} "${cause}" PARENT_SCOPE)
endfunction()

# Sets <out> to the cause if DFTracer cannot be used, or else to "". A language that does not link
# leaves the other usable, since the build will fail if it uses that language. A program that links
# and does not start would go unseen, so that failure is final.
function(_dftracer_test work out)
  set(cause "")
  set(usable FALSE)
  foreach(language C CXX)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    _dftracer_test_language("${work}" ${language} result language_cause)
    if(result STREQUAL "NO_START")
      set(${out} "${language_cause}" PARENT_SCOPE)
      return()
    elseif(result STREQUAL "PASSED")
      set(usable TRUE)
    elseif(cause STREQUAL "")
      set(cause "${language_cause}")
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

# ---- Reporting the result

# Sets <out> to a message that says why there is no usable install, or else to "".
function(_dftracer_fault work out)
  if(dft_error)
    list(TRANSFORM dft_evidence APPEND "\n")
    list(JOIN dft_evidence "      " evidence)
    set(fault "[${dft_error}] ${dft_message}\n      ${evidence}      help: ${dft_help}")
  else()
    _dftracer_test("${work}" fault)
    if(NOT fault STREQUAL "")
      string(REGEX REPLACE "[][;]" "?" cause "${fault}")
      set(help "run dft-probe --root \"${dft_location}\" to find the cause")
      set(fault "[link-failed] ${cause}\n      help: ${help}")
    endif()
  endif()
  set(${out} "${fault}" PARENT_SCOPE)
endfunction()

# Sets <out> to the list of components for <features>, which are the resolver's names.
function(_dftracer_components features out)
  string(TOUPPER "${features}" names)
  string(REPLACE " " ";" components "${names}")
  set(${out} "${components}" PARENT_SCOPE)
endfunction()

# Sets <out> to the advice that is shown if the install lacks the version or a component asked for.
function(_dftracer_advice out)
  set(advice "")
  if(Dftracer_FIND_VERSION)
    set(advice
        "help: for another version, pip install it, or name its folder with -DDftracer_ROOT. ")
    if(dft_version_exact STREQUAL "no")
      string(APPEND advice
             "A prefix does not record its release, so ${dft_version} is only a floor. ")
    endif()
  endif()
  if(Dftracer_FIND_COMPONENTS)
    _dftracer_components("${dft_known_features}" components)
    list(JOIN components " and " names)
    string(APPEND advice
           "The components are ${names}, and dft-probe install builds a DFTracer with them.")
  endif()
  set(${out} "${advice}" PARENT_SCOPE)
endfunction()

# Lets CMake's standard helper judge the version and the components, and report. Sets Dftracer_FOUND
# in the caller, which has set the variables that the helper reads.
function(_dftracer_handle_request reason)
  if(dft_error STREQUAL "switched-off")
    _dftracer_status("switched off")
    set(Dftracer_FIND_QUIETLY TRUE)
  elseif(dft_named AND NOT Dftracer_FIND_QUIETLY)
    # Whoever names a root wants DFTracer.
    set(Dftracer_FIND_REQUIRED TRUE)
  endif()
  set(ranges "")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    set(ranges HANDLE_VERSION_RANGE)
  endif()
  # The package in cmake/Shim, whose name is in lower case, includes this file too.
  set(FPHSA_NAME_MISMATCHED TRUE)
  include(FindPackageHandleStandardArgs)
  find_package_handle_standard_args(Dftracer
    REQUIRED_VARS Dftracer_LIBRARY
    VERSION_VAR Dftracer_VERSION ${ranges}
    HANDLE_COMPONENTS
    REASON_FAILURE_MESSAGE "${reason}")
  set(Dftracer_FOUND ${Dftracer_FOUND} PARENT_SCOPE)
endfunction()

# Sets a variable both in _dftracer_main and in the project that called find_package.
macro(_dftracer_set_result name value)
  set(${name} "${value}")
  set(${name} "${value}" PARENT_SCOPE)
endmacro()

function(_dftracer_main here)
  set(work "${CMAKE_BINARY_DIR}/CMakeFiles/Dftracer")
  _dftracer_resolve("${here}" "${work}")
  if(dft_kit STREQUAL "")
    message(FATAL_ERROR "[${dft_error}] ${dft_message}\n  help: ${dft_help}")
  endif()
  include("${dft_kit}/cmake/Modules/DftracerTargets.cmake")

  _dftracer_fault("${work}" reason)
  set(Dftracer_LIBRARY "")
  if(reason STREQUAL "")
    set(Dftracer_LIBRARY "${dft_core}")
    _dftracer_advice(reason)
  endif()
  _dftracer_set_result(Dftracer_VERSION "${dft_version}")
  _dftracer_components("${dft_known_features}" known_components)
  _dftracer_components("${dft_features}" present_components)
  foreach(component IN LISTS known_components)
    if(component IN_LIST present_components)
      _dftracer_set_result(Dftracer_${component}_FOUND TRUE)
    else()
      _dftracer_set_result(Dftracer_${component}_FOUND FALSE)
    endif()
  endforeach()
  _dftracer_handle_request("${reason}")
  set(Dftracer_FOUND ${Dftracer_FOUND} PARENT_SCOPE)
  set(_dftracer_failure_reason "${reason}" PARENT_SCOPE)

  if(Dftracer_FOUND)
    set(_Dftracer_TAKEN_${dft_hints_hash} "${dft_prefix}"
        CACHE INTERNAL "The DFTracer that these hints led to")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${dft_watch})
    _dftracer_define_core(dftracer::dftracer_core)
    _dftracer_include_folders("${dft_cflag}" folders)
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
