dft_add_library(support ${DFT_FMT_TARGET} nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(dft_support PRIVATE DFT_VERSION="${PROJECT_VERSION}")
