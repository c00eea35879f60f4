cmake_minimum_required(VERSION 3.16...3.31)
project(dftracer-kit VERSION 0.2.0 LANGUAGES NONE)

# As a submodule or through FetchContent the kit is only its find module: nothing is compiled.
if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_MODULE_PATH ${CMAKE_MODULE_PATH} "${PROJECT_SOURCE_DIR}/cmake/Modules" PARENT_SCOPE)
  return()
endif()

option(DFT_BUILD_TESTS "Build the unit tests" OFF)
option(DFT_BUILD_PYTHON "Build the Python module, as pip install does" OFF)
option(DFT_SELF_CONTAINED "Link the C++ runtime, fmt and zlib statically, as the wheel does" OFF)
option(DFT_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(DFT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

enable_language(C)
enable_language(CXX)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# With -DCMAKE_UNITY_BUILD=ON, which suits a build that is made only once, each part is one unit.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Libraries from conda or a module must still be found once that environment is gone.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Otherwise CMake pads the build's rpath with empty entries, which the loader reads as the working
# directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# The commands find each other and their data by these relative places, so a prefix can move.
set(DFT_BINDIR bin)
set(DFT_LIBDIR lib)
set(DFT_DATADIR share)
if(SKBUILD)
  set(DFT_BINDIR "${SKBUILD_SCRIPTS_DIR}")
  set(DFT_LIBDIR "${SKBUILD_DATA_DIR}/lib")
  set(DFT_DATADIR "${SKBUILD_DATA_DIR}/share")
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

foreach(part support guard trace probe annotate report)
  add_subdirectory(src/${part})
endforeach()

if(DFT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/Install.cmake)
