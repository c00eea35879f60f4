# The libraries that the kit's own programs are built on.
find_package(Threads REQUIRED)
find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
if(DFT_BUILD_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
