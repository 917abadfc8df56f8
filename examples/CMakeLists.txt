# Builds the example programs against an installed gpukg:
#
#   cmake -S examples -B DIR -DCMAKE_PREFIX_PATH=PREFIX && cmake --build DIR
cmake_minimum_required(VERSION 3.21)
project(gpukg_examples LANGUAGES C)

find_package(gpukg 0.1 REQUIRED)
add_executable(check check.c)
target_link_libraries(check PRIVATE gpukg::gpukg)

find_package(PkgConfig REQUIRED)
pkg_check_modules(redland REQUIRED IMPORTED_TARGET redland)
add_executable(model model.c)
target_link_libraries(model PRIVATE gpukg::gpukg PkgConfig::redland)
