# The libraries that the kit's own programs are built on.
find_package(Threads REQUIRED)
find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
if(DFT_BUILD_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
find_package(simdjson CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
# libdeflate has had a CMake package only since 1.15.
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(LIBDEFLATE_LIBRARY deflate REQUIRED)
add_library(libdeflate::libdeflate UNKNOWN IMPORTED)
set_target_properties(libdeflate::libdeflate PROPERTIES IMPORTED_LOCATION "${LIBDEFLATE_LIBRARY}"
                                                        INTERFACE_INCLUDE_DIRECTORIES "${LIBDEFLATE_INCLUDE_DIR}")
# elfutils has no CMake package.
find_path(LIBELF_INCLUDE_DIR gelf.h REQUIRED)
find_library(LIBELF_LIBRARY elf REQUIRED)
add_library(libelf::libelf UNKNOWN IMPORTED)
set_target_properties(libelf::libelf PROPERTIES IMPORTED_LOCATION "${LIBELF_LIBRARY}"
                                                INTERFACE_INCLUDE_DIRECTORIES "${LIBELF_INCLUDE_DIR}")
