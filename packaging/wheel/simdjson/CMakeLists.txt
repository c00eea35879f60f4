# Installs simdjson's two-file release, from the folder SOURCE, as a static library with a CMake
# package.
cmake_minimum_required(VERSION 3.16...3.31)
project(simdjson VERSION 3.12.3 LANGUAGES CXX)

add_library(simdjson STATIC "${SOURCE}/simdjson.cpp")
target_compile_features(simdjson PUBLIC cxx_std_17)
install(FILES "${SOURCE}/simdjson.h" DESTINATION include)
install(TARGETS simdjson EXPORT simdjson-config INCLUDES DESTINATION include)
install(EXPORT simdjson-config NAMESPACE simdjson:: DESTINATION lib/cmake/simdjson)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(simdjson-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/simdjson-config-version.cmake" DESTINATION lib/cmake/simdjson)
