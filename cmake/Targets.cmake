# How each part under src/ becomes a library, its unit tests and a command.

# Every target of the kit links this one, for its compiler and linker options.
add_library(dft_options INTERFACE)
target_include_directories(dft_options INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_compile_options(dft_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -ffunction-sections -fdata-sections
  $<$<BOOL:${DFT_WARNINGS_AS_ERRORS}>:-Werror>)

# gcc 8 keeps std::filesystem in a library of its own, also for a clang that uses its C++ library.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("#include <filesystem>
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 9
#error
#endif
int main() {}" DFT_FILESYSTEM_BUILT_IN)
if(NOT DFT_FILESYSTEM_BUILT_IN)
  target_link_libraries(dft_options INTERFACE stdc++fs)
endif()

# gcc 8, which builds the wheel, would otherwise measure a string literal at run time whenever it is
# compared with a string_view. That takes 30% of dft-report's time.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 9)
  target_compile_options(dft_options INTERFACE --param=early-inlining-insns=40)
endif()

if(DFT_SELF_CONTAINED)
  # The runtime is hidden, so that the Python module's copy does not mix with another one.
  target_link_options(dft_options INTERFACE
    -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()

if(DFT_SANITIZE)
  target_compile_options(dft_options INTERFACE -fsanitize=${DFT_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(dft_options INTERFACE -fsanitize=${DFT_SANITIZE})
endif()

# dft_add_library(<part> <library>...)
# Makes dft_<part> from every source below the current folder but main.cpp, <part>_tests from
# tests/unit/<part>, and <part>_fuzz from tests/fuzz.
function(dft_add_library part)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(dft_${part} STATIC ${sources})
  target_link_libraries(dft_${part} PUBLIC dft_options ${ARGN})

  file(GLOB tests CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/unit/${part}/*.cpp")
  if(DFT_BUILD_TESTS AND tests)
    add_executable(${part}_tests ${tests})
    target_link_libraries(${part}_tests PRIVATE dft_${part} GTest::gmock GTest::gtest_main)
    # Optimising GoogleTest's macros costs far more than it saves.
    target_compile_options(${part}_tests PRIVATE -O0)
    set_target_properties(${part}_tests PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  endif()

  set(fuzzer "${PROJECT_SOURCE_DIR}/tests/fuzz/${part}_fuzz.cpp")
  if(DFT_BUILD_TESTS AND EXISTS "${fuzzer}")
    add_executable(${part}_fuzz EXCLUDE_FROM_ALL "${fuzzer}")
    target_link_libraries(${part}_fuzz PRIVATE dft_${part} -fsanitize=fuzzer)
  endif()
endfunction()

# dft_add_command(<part>)
# Makes the program dft-<part> from main.cpp and dft_<part>.
function(dft_add_command part)
  add_executable(dft-${part} main.cpp)
  target_link_libraries(dft-${part} PRIVATE dft_${part} CLI11::CLI11)
  # main.cpp is mostly CLI11, which runs once and is slow to optimise.
  target_compile_options(dft-${part} PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_options(dft-${part} PRIVATE LINKER:--gc-sections LINKER:--as-needed)
  set_target_properties(dft-${part} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
    UNITY_BUILD OFF)
  install(TARGETS dft-${part} DESTINATION "${DFT_BINDIR}")
endfunction()
