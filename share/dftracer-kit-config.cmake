# find_package(dftracer-kit) makes find_package(Dftracer) available. A package named Dftracer would
# not do: in config mode that name also matches DFTracer's own package, which aborts the configure.
get_filename_component(dftracer-kit_MODULE_DIR
                       "${CMAKE_CURRENT_LIST_DIR}/../../dftracer-kit/cmake/Modules" ABSOLUTE)
list(APPEND CMAKE_MODULE_PATH "${dftracer-kit_MODULE_DIR}")

# find_package(Dftracer) will do nothing then, and annotated code still needs the off switch.
if(CMAKE_DISABLE_FIND_PACKAGE_Dftracer)
  include(FindDftracer)
endif()
