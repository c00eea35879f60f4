# Makes the imported targets from the resolver's answer, the dft_* variables. FindDftracer.cmake
# includes this file.
# Part of dftracer-kit. SPDX-License-Identifier: MIT
include_guard(GLOBAL)

# Sets <out> to the folders of a list of -I flags.
function(_dftracer_include_folders flags out)
  list(TRANSFORM flags REPLACE "^-I(.*)" "\\1")
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

function(_dftracer_set_includes target flags)
  _dftracer_include_folders("${flags}" folders)
  if(CMAKE_VERSION VERSION_LESS 3.23)
    # These versions can only write -isystem for an imported target, which loses to another DFTracer
    # in CPATH.
    set_target_properties(${target} PROPERTIES INTERFACE_COMPILE_OPTIONS "${flags}")
  elseif(CMAKE_VERSION VERSION_LESS 3.25)
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}"
                                               IMPORTED_NO_SYSTEM ON)
  else()
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}"
                                               SYSTEM OFF)
  endif()
endfunction()

# CMake does not quote a flag among the libraries.
function(_dftracer_quote_flags flags out)
  list(TRANSFORM flags REPLACE "^-Wl,(.*[ ()&'!{}].*)" "-Wl,\"\\1\"")
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# _dftracer_define_core(<target> [GLOBAL])
#
# CMake ends its own build rpath with a colon, and at install time cuts that rpath out. An rpath
# after it would be left with an empty entry, which means the working directory. So ours is a link
# option, which comes before CMake's. DftracerUsers.cmake sets _DFTRACER_RPATH_LAST on a target
# whose own rpath must come first.
function(_dftracer_define_core target)
  set(options "")
  set(type UNKNOWN)
  if(dft_ldflag AND NOT dft_wheel_rpath)
    set(rpath_comes_first "$<NOT:$<BOOL:$<TARGET_PROPERTY:_DFTRACER_RPATH_LAST>>>")
    list(TRANSFORM dft_ldflag REPLACE "^-Wl,(.*)" "$<${rpath_comes_first}:LINKER:\\1>"
         OUTPUT_VARIABLE options)
    # CMake adds no build rpath, and so no colon, for a file that it takes for a static library.
    set(type STATIC)
  endif()
  if(NOT TARGET ${target})
    add_library(${target} ${type} IMPORTED ${ARGN})
  endif()
  _dftracer_quote_flags("${dft_lib}" libraries)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${dft_core}"
                                             INTERFACE_LINK_LIBRARIES "${libraries}"
                                             INTERFACE_LINK_OPTIONS "${options}")
  _dftracer_set_includes(${target} "${dft_cflag}")
endfunction()

function(_dftracer_define_annotations)
  if(NOT TARGET dftracer::annotations)
    add_library(dftracer::annotations INTERFACE IMPORTED)
  endif()
  if(TARGET dftracer::dftracer_core)
    _dftracer_set_includes(dftracer::annotations "")
    set_target_properties(dftracer::annotations
                          PROPERTIES INTERFACE_LINK_LIBRARIES dftracer::dftracer_core)
  else()
    _dftracer_set_includes(dftracer::annotations "${dft_off_cflag}")
  endif()
endfunction()

# Sets <out> to the value of Dftracer_ANNOTATIONS. It names a global target for this answer, which
# DftracerUsers.cmake looks for once every target of the project exists.
function(_dftracer_define_exportable found out)
  if(NOT found AND TARGET dftracer::dftracer_core)
    # An earlier call found it, and dftracer::annotations stays on too.
    get_target_property(answer dftracer::dftracer_core _DFTRACER_ANSWER)
  elseif(found)
    string(MD5 hash "${dft_core};${dft_ldflag};${dft_wheel_rpath}")
    set(answer dftracer::_${hash})
    _dftracer_define_core(${answer} GLOBAL)
    set_target_properties(dftracer::dftracer_core PROPERTIES _DFTRACER_ANSWER ${answer})
    _dftracer_register(${answer} "${dft_prefix}" "${dft_cflag}")
    set_target_properties(${answer} PROPERTIES _DFTRACER_RPATH_FLAGS "${dft_ldflag}"
                                               _DFTRACER_WHEEL_RPATH "${dft_wheel_rpath}")
  else()
    set(answer dftracer::_off)
    if(NOT TARGET ${answer})
      add_library(${answer} INTERFACE IMPORTED GLOBAL)
    endif()
    _dftracer_set_includes(${answer} "${dft_off_cflag}")
    _dftracer_register(${answer} no "${dft_off_cflag}")
  endif()
  set(${out} "$<BUILD_INTERFACE:${answer}>" PARENT_SCOPE)
endfunction()

# Sets <out> to the value of Dftracer_LDFLAGS: the flags of the answer that Dftracer_ANNOTATIONS
# names.
function(_dftracer_plain_flags out)
  set(flags "")
  set(answer "")
  if(TARGET dftracer::dftracer_core)
    get_property(answer TARGET dftracer::dftracer_core PROPERTY _DFTRACER_ANSWER)
  endif()
  if(answer)
    get_property(wheel_rpath TARGET ${answer} PROPERTY _DFTRACER_WHEEL_RPATH)
    # A wheel's build environment is deleted, so no rpath may name it.
    if(NOT wheel_rpath)
      get_property(flags TARGET ${answer} PROPERTY _DFTRACER_RPATH_FLAGS)
      _dftracer_quote_flags("${flags}" flags)
    endif()
    get_property(libraries TARGET ${answer} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(APPEND flags ${libraries})
  endif()
  list(JOIN flags " " flags)
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Records the target <answer> for DftracerUsers.cmake, with its include folders and the command that
# copies its headers. The first call arranges for that file to act at the end of the project.
function(_dftracer_register answer root cflags)
  get_property(answers GLOBAL PROPERTY _DFTRACER_ANSWERS)
  if(NOT answers)
    include("${dft_kit}/cmake/Modules/DftracerUsers.cmake")
    _dftracer_at_end_of_project()
  endif()
  if(NOT answer IN_LIST answers)
    set_property(GLOBAL APPEND PROPERTY _DFTRACER_ANSWERS ${answer})
  endif()
  _dftracer_include_folders("${cflags}" folders)
  set_property(GLOBAL PROPERTY _DFTRACER_FOLDERS_${answer} "${folders}")
  set_property(GLOBAL PROPERTY _DFTRACER_COPY_${answer}
               sh "${dft_kit}/scripts/dft-config" --root "${root}" --optional --copy-headers)
endfunction()
