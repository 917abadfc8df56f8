# Two OpenCL programs for `gpukg run`. They need OpenCL, and not libgpukg:
#
#   cmake -S examples/kernels -B DIR && cmake --build DIR
cmake_minimum_required(VERSION 3.21)
project(gpukg_kernels LANGUAGES C)

find_package(OpenCL REQUIRED)
foreach(name vector_add nbody)
  add_executable(${name} ${name}.c host.c)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL m)
  target_compile_definitions(${name} PRIVATE
      KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/${name}.cl")
endforeach()
