# cmake -S . -B build -DCMAKE_MODULE_PATH=<kit>/cmake/Modules
# cmake --build build
# cmake --install build
cmake_minimum_required(VERSION 3.16...3.31)
project(notes LANGUAGES C CXX)

find_package(Dftracer)

add_library(journal STATIC journal.c)
target_include_directories(journal PUBLIC .)
target_link_libraries(journal PRIVATE dftracer::annotations)

add_executable(notes main.cpp)
target_link_libraries(notes PRIVATE journal dftracer::annotations)

install(TARGETS notes journal)
install(FILES journal.h TYPE INCLUDE)
