cmake_minimum_required(VERSION 3.21)
project(gpukg VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Tells whether a GPU job will run, where, and why not")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(CTest)
include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Embed.cmake)
include(cmake/Modules.cmake)
include(cmake/Products.cmake)
include(cmake/Reference.cmake)
include(cmake/Package.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
