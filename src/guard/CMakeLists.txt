# The guard is loaded into other people's programs, so it needs nothing but the C library, and
# exports only its wrappers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(dft-guard MODULE ${sources})
target_link_libraries(dft-guard PRIVATE dft_options zlib::static Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(dft-guard PRIVATE DFT_VERSION="${PROJECT_VERSION}")
target_compile_options(dft-guard PRIVATE
  -fno-exceptions -fno-rtti -fasynchronous-unwind-tables -U_GLIBCXX_ASSERTIONS -U_FORTIFY_SOURCE)

# It runs inside each call that it measures, sometimes on a small stack. So every kind of build
# optimises it, as one unit, which lets a wrapper inline the whole path of a folded call.
set_target_properties(dft-guard PROPERTIES UNITY_BUILD ON)
if(DFT_SANITIZE)
  target_compile_definitions(dft-guard PRIVATE DFT_GUARD_UNDER_TEST)
else()
  target_compile_options(dft-guard PRIVATE -O2)
endif()

target_link_options(dft-guard PRIVATE
  # Before glibc 2.34, the AIO functions that it wraps are in librt.
  LINKER:--push-state,--no-as-needed,-lrt,--pop-state
  LINKER:--as-needed
  LINKER:--exclude-libs,ALL
  LINKER:-z,now
  # libc/direct_calls.cpp finds the wrappers through the GNU hash table.
  LINKER:--hash-style=gnu
  "LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(dft-guard PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH_USE_LINK_PATH OFF
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/dftracer-kit")
install(TARGETS dft-guard DESTINATION "${DFT_LIBDIR}/dftracer-kit")

# base/ wraps nothing, so it can be tested inside an ordinary program. The rest is tested from
# outside, in tests/guard.
if(DFT_BUILD_TESTS)
  file(GLOB tested CONFIGURE_DEPENDS base/*.cpp "${PROJECT_SOURCE_DIR}/tests/unit/guard/*.cpp")
  add_executable(guard_tests ${tested})
  target_link_libraries(guard_tests PRIVATE
    dft_options nlohmann_json::nlohmann_json GTest::gtest_main ${CMAKE_DL_LIBS})
  set_target_properties(guard_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endif()
