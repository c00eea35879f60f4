# The libraries that the kit's own programs are built on: the system's where present, else a pinned
# upstream release.
include(FetchContent)
option(DFT_FETCH_DEPENDENCIES "Fetch the libraries even where the system has them" OFF)

# dft_fetch(<name> <GitHub repository> <commit>)
# Builds a library from its source. It is static, and is kept out of the install.
function(dft_fetch name repository commit)
  string(TOUPPER "FETCHCONTENT_SOURCE_DIR_${name}" local_copy)
  if(NOT ${local_copy})
    message(STATUS "Fetching ${name} from GitHub. If that is out of reach, use the kit's wheel, "
                   "install ${name}, or set ${local_copy} to its source (see docs/install.md)")
  endif()
  set(BUILD_SHARED_LIBS OFF)
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(ZLIB_BUILD_EXAMPLES OFF)
  set(source GIT_REPOSITORY "https://github.com/${repository}.git" GIT_TAG ${commit})
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.28)
    FetchContent_Declare(${name} ${source} EXCLUDE_FROM_ALL SYSTEM)
    FetchContent_MakeAvailable(${name})
  else()
    FetchContent_Declare(${name} ${source})
    FetchContent_Populate(${name})
    string(TOLOWER ${name} key)
    add_subdirectory("${${key}_SOURCE_DIR}" "${${key}_BINARY_DIR}" EXCLUDE_FROM_ALL)
  endif()
endfunction()

# dft_dependency(<package> <least version> <GitHub repository> <commit>)
# Finds a CMake package, or else fetches it.
macro(dft_dependency package version repository commit)
  if(NOT DFT_FETCH_DEPENDENCIES)
    find_package(${package} ${version} QUIET)
    # Some packages call only their own minor version compatible, though a later one serves.
    foreach(seen IN LISTS ${package}_CONSIDERED_VERSIONS)
      if(NOT ${package}_FOUND AND seen VERSION_GREATER ${version})
        find_package(${package} ${seen} QUIET)
      endif()
    endforeach()
  endif()
  if(NOT ${package}_FOUND)
    dft_fetch(${package} ${repository} ${commit})
  endif()
endmacro()

# dft_plain_library(<target> <header> <library>)
# Imports a library that has no CMake package. Defines nothing if the system lacks it.
function(dft_plain_library target header library)
  find_path(DFT_${library}_INCLUDE_DIR ${header})
  find_library(DFT_${library}_LIBRARY ${library})
  if(DFT_${library}_INCLUDE_DIR AND DFT_${library}_LIBRARY)
    add_library(${target} UNKNOWN IMPORTED)
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION "${DFT_${library}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${DFT_${library}_INCLUDE_DIR}")
  endif()
endfunction()

set(DFT_FMT_TARGET fmt::fmt)
if(DFT_SELF_CONTAINED)
  set(DFT_FMT_TARGET fmt::fmt-header-only)
  set(ZLIB_USE_STATIC_LIBS ON)
endif()

find_package(Threads REQUIRED)
dft_dependency(CLI11 2.1 CLIUtils/CLI11 6c7b07a878ad834957b98d0f9ce1dbe0cb204fc9) # v2.4.2
dft_dependency(fmt 9.0 fmtlib/fmt e69e5f977d458f2650bb346dadf2ad30c5320281) # 10.2.1
dft_dependency(nlohmann_json 3.11 nlohmann/json 9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03) # v3.11.3
dft_dependency(simdjson 3.0 simdjson/simdjson 0c0ce1bd48baa0677dc7c0945ea7cd1e8b52b297) # v3.13.0
dft_dependency(tomlplusplus 3.3 marzer/tomlplusplus
               30172438cee64926dc41fdd9c11fb3ba5b2ba9de) # v3.4.0

# The guard has a copy of zlib inside it. Loading the shared one would decide which zlib the traced
# program gets.
if(NOT DFT_FETCH_DEPENDENCIES)
  dft_plain_library(zlib::static zlib.h libz.a)
endif()
if(TARGET zlib::static)
  find_package(ZLIB 1.2.9 REQUIRED)
else()
  dft_fetch(ZLIB madler/zlib 51b7f2abdade71cd9bb0e7a373ef2610ec6f9daf) # v1.3.1
  add_library(ZLIB::ZLIB ALIAS zlibstatic)
  add_library(zlib::static ALIAS zlibstatic)
endif()

if(NOT DFT_FETCH_DEPENDENCIES)
  dft_plain_library(libdeflate::libdeflate libdeflate.h deflate)
endif()
if(NOT TARGET libdeflate::libdeflate)
  dft_fetch(libdeflate ebiggers/libdeflate 96836d7d9d10e3e0d53e6edb54eb908514e336c4) # v1.24
  add_library(libdeflate::libdeflate ALIAS libdeflate_static)
endif()

if(DFT_BUILD_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
