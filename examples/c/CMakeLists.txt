# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build

cmake_minimum_required(VERSION 3.16)
project(quick_start C)
find_package(hecate 0.1 REQUIRED)

add_executable(quick_start quick_start.c)
target_link_libraries(quick_start hecate::hecate)

add_executable(quick_start_static quick_start.c)
target_link_libraries(quick_start_static hecate::static)
