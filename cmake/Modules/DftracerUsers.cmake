# Completes the targets that use DFTracer, at the end of the project, with what an imported target
# cannot give them:
#   - A static library hands on the rpath, which CMake drops behind a PRIVATE link unless policy
#     CMP0099 is set.
#   - A target with an rpath of its own gets DFTracer's after it.
#   - A library that links ${Dftracer_ANNOTATIONS} exports plain flags, and headers that are
#     installed with it.
#   - A module in a wheel gets an install rpath that starts at its own folder.
#
# An <answer> is the global imported target that stands for one result of find_package(Dftracer).
# Part of dftracer-kit. SPDX-License-Identifier: MIT

function(_dftracer_at_end_of_project)
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _dftracer_complete_users)
  else()
    variable_watch(CMAKE_CURRENT_LIST_DIR _dftracer_on_list_dir)
  endif()
endfunction()

# CMAKE_CURRENT_LIST_DIR becomes empty when the top CMakeLists.txt ends.
function(_dftracer_on_list_dir variable access value)
  if(access STREQUAL "MODIFIED_ACCESS" AND value STREQUAL "")
    _dftracer_complete_users()
  endif()
endfunction()

# Sets <out> to the values of the directory property <name> in <directory> and all below it.
function(_dftracer_gather directory name out)
  get_property(values DIRECTORY "${directory}" PROPERTY ${name})
  get_property(subdirectories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    _dftracer_gather("${subdirectory}" ${name} more)
    list(APPEND values ${more})
  endforeach()
  set(${out} "${values}" PARENT_SCOPE)
endfunction()

# Sets <out> to the names in a link property of <target>, within generator expressions too, with
# aliases resolved.
function(_dftracer_linked_names target property out)
  get_property(items TARGET ${target} PROPERTY ${property})
  string(REGEX MATCHALL "[-A-Za-z0-9_.+/]+(::[-A-Za-z0-9_.+]+)*" words "${items}")
  set(names "")
  foreach(name IN LISTS words)
    if(TARGET ${name})
      get_property(aliased TARGET ${name} PROPERTY ALIASED_TARGET)
      list(APPEND names ${aliased})
    endif()
    list(APPEND names ${name})
  endforeach()
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

# Defines <prefix><name> in the caller for each of <names>, and for each of <targets> that hands one
# of them on to its users, directly or not.
function(_dftracer_mark_carriers targets names prefix)
  foreach(target IN LISTS targets)
    _dftracer_linked_names(${target} INTERFACE_LINK_LIBRARIES linked)
    foreach(name IN LISTS linked)
      list(APPEND "users_of_${name}" ${target})
    endforeach()
  endforeach()
  while(NOT names STREQUAL "")
    list(POP_FRONT names name)
    if(NOT DEFINED "seen_${name}")
      set("seen_${name}" TRUE)
      set("${prefix}${name}" TRUE PARENT_SCOPE)
      list(APPEND names ${users_of_${name}})
    endif()
  endwhile()
endfunction()

# Sets <out> to whether <target> links a name that was marked with <prefix>.
function(_dftracer_links_marked target prefix out)
  set(${out} FALSE PARENT_SCOPE)
  _dftracer_linked_names(${target} LINK_LIBRARIES linked)
  foreach(name IN LISTS linked)
    if(DEFINED "${prefix}${name}")
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Adds the rpath of <answer> to the interface of <target>.
function(_dftracer_hand_on_rpath answer target)
  get_property(wanted TARGET ${answer} PROPERTY INTERFACE_LINK_OPTIONS)
  get_property(present TARGET ${target} PROPERTY INTERFACE_LINK_OPTIONS)
  foreach(option IN LISTS wanted)
    if(NOT option IN_LIST present)
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS "${option}")
    endif()
  endforeach()
endfunction()

# DFTracer's prefix may hold other libraries, even an older copy of the project's, and these must
# not win. Since the install rpath is not empty now, cutting out the build rpath leaves no empty
# entry.
function(_dftracer_put_rpath_last target flags)
  list(TRANSFORM flags REPLACE "^-Wl,-rpath,(.*)" "\\1" OUTPUT_VARIABLE folders)
  _dftracer_quote_flags("${flags}" flags)
  set_property(TARGET ${target} PROPERTY _DFTRACER_RPATH_LAST TRUE)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${flags})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${folders})
endfunction()

# Gives the rpath of <answer> to each of <targets> that links it, in the way that its type needs.
function(_dftracer_give_rpath answer targets)
  get_property(flags TARGET ${answer} PROPERTY _DFTRACER_RPATH_FLAGS)
  get_property(wheel_rpath TARGET ${answer} PROPERTY _DFTRACER_WHEEL_RPATH)
  set(shared "")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "SHARED_LIBRARY")
      list(APPEND shared ${target})
    endif()
  endforeach()
  _dftracer_mark_carriers("${targets}" "${shared}" shared:)
  # The last two are the names of DFTracer's own package, which the shim serves.
  set(names ${answer} dftracer::annotations dftracer::dftracer_core dftracer_core dftracer)
  _dftracer_mark_carriers("${targets}" "${names}" traced:)

  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$" AND DEFINED "traced:${target}")
      _dftracer_hand_on_rpath(${answer} ${target})
    elseif(type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
      _dftracer_links_marked(${target} traced: traced)
      _dftracer_links_marked(${target} shared: links_own)
      get_property(own_rpath TARGET ${target} PROPERTY INSTALL_RPATH)
      if(traced AND wheel_rpath)
        set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${wheel_rpath})
      elseif(traced AND flags AND (links_own OR own_rpath))
        _dftracer_put_rpath_last(${target} "${flags}")
      endif()
    endif()
  endforeach()
endfunction()

# Installs the headers of <answer> in <destination>, if the project installs an export that could
# name them.
function(_dftracer_install_headers answer destination)
  string(MAKE_C_IDENTIFIER ${answer} name)
  set(copy "${CMAKE_BINARY_DIR}/CMakeFiles/Dftracer/${name}")
  get_property(command GLOBAL PROPERTY _DFTRACER_COPY_${answer})
  execute_process(COMMAND ${command} "${copy}" RESULT_VARIABLE status ERROR_VARIABLE complaint)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${complaint}")
  endif()
  if(NOT IS_ABSOLUTE "${destination}")
    set(destination "\${CMAKE_INSTALL_PREFIX}/${destination}")
  endif()
  _dftracer_gather("${CMAKE_SOURCE_DIR}" BINARY_DIR folders)
  string(CONFIGURE [=[
    function(_dftracer_install copy destination folders)
      # No property tells of an install(EXPORT), but CMake stages its files in this folder.
      set(exported FALSE)
      foreach(folder IN LISTS folders)
        if(EXISTS "${folder}/CMakeFiles/Export")
          set(exported TRUE)
        endif()
      endforeach()
      if(NOT exported)
        return()
      endif()

      # file(INSTALL) and the users' builds go by times alone, and the off switch may be as old as
      # the real header.
      file(GLOB_RECURSE headers RELATIVE "${copy}" "${copy}/*")
      foreach(header IN LISTS headers)
        set(installed "$ENV{DESTDIR}${destination}/${header}")
        if(EXISTS "${installed}")
          file(SHA256 "${installed}" old)
          file(SHA256 "${copy}/${header}" new)
          if(NOT old STREQUAL new)
            file(REMOVE "${installed}")
            file(TOUCH "${copy}/${header}")
          endif()
        endif()
      endforeach()
      file(INSTALL "${copy}/" DESTINATION "${destination}" NO_SOURCE_PERMISSIONS)
    endfunction()
    _dftracer_install([==[@copy@]==] "@destination@" [==[@folders@]==])]=] script @ONLY)
  install(CODE "${script}")
endfunction()

# Replaces ${Dftracer_ANNOTATIONS} in the interface of each target by what it stands for.
function(_dftracer_make_exportable answer targets)
  get_property(libraries TARGET ${answer} PROPERTY INTERFACE_LINK_LIBRARIES)
  get_property(options TARGET ${answer} PROPERTY INTERFACE_LINK_OPTIONS)
  if(libraries AND NOT options)
    get_property(core TARGET ${answer} PROPERTY IMPORTED_LOCATION)
    # CMake makes its own build rpath only for a library that is named by its path.
    list(APPEND libraries "$<BUILD_INTERFACE:${core}>")
  endif()
  # The marker may stand inside a generator expression, whose argument the commas in a flag would
  # end.
  string(REPLACE "," "$<COMMA>" libraries "${libraries}")
  get_property(folders GLOBAL PROPERTY _DFTRACER_FOLDERS_${answer})
  list(TRANSFORM folders REPLACE "^(.+)$" "$<BUILD_INTERFACE:\\1>")
  set(destination include)
  if(CMAKE_INSTALL_INCLUDEDIR)
    set(destination "${CMAKE_INSTALL_INCLUDEDIR}")
  endif()
  string(APPEND destination "/dftracer-kit/${CMAKE_PROJECT_NAME}")

  set(marker "$<BUILD_INTERFACE:${answer}>")
  set(headers_needed FALSE)
  foreach(target IN LISTS targets)
    get_property(interface TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    string(FIND "${interface}" "${marker}" position)
    if(position EQUAL -1)
      continue()
    endif()
    # Flags need no LINK_ONLY, and what remains of the marker outside one is a public use.
    string(REPLACE "$<LINK_ONLY:${marker}>" "${libraries}" interface "${interface}")
    set(public ${interface})
    list(FILTER public EXCLUDE REGEX "^\\$<LINK_ONLY:")
    if(public MATCHES "${answer}")
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders}
                   "$<INSTALL_INTERFACE:${destination}>")
      set(headers_needed TRUE)
    endif()
    string(REPLACE "${marker}" "${libraries}" interface "${interface}")
    set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${interface})
    _dftracer_hand_on_rpath(${answer} ${target})
  endforeach()
  if(headers_needed)
    _dftracer_install_headers(${answer} "${destination}")
  endif()
endfunction()

function(_dftracer_complete_users)
  _dftracer_gather("${CMAKE_SOURCE_DIR}" BUILDSYSTEM_TARGETS targets)
  get_property(answers GLOBAL PROPERTY _DFTRACER_ANSWERS)
  foreach(answer IN LISTS answers)
    if(NOT answer STREQUAL "dftracer::_off")
      _dftracer_give_rpath(${answer} "${targets}")
    endif()
    _dftracer_make_exportable(${answer} "${targets}")
  endforeach()
endfunction()
