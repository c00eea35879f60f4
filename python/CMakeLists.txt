find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_native MODULE NO_EXTRAS native.cpp)
target_link_libraries(_native PRIVATE dft_probe)
# The module exports nothing of the libraries, so the linker can drop the commands that it lacks.
target_link_options(_native PRIVATE LINKER:--gc-sections LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES UNITY_BUILD OFF)
install(TARGETS _native DESTINATION dft_probe)
install(FILES ../cmake/Modules/FindDftracer.cmake DESTINATION dft_probe/cmake)
