# What is installed: the program, the library, its headers and package files.
include(CMakePackageConfigHelpers)

add_executable(gpukg $<TARGET_OBJECTS:gkg_cli>)
target_link_libraries(gpukg PRIVATE gkg_server gkg_client gkg_launch)

# The library is every module but those of the program itself. Only GKG_API is
# exported.
get_property(modules GLOBAL PROPERTY GKG_MODULES)
list(REMOVE_ITEM modules gkg_cli gkg_client gkg_launch gkg_server gkg_answers
     gkg_reference)
add_library(libgpukg SHARED)
foreach(module IN LISTS modules)
  target_sources(libgpukg PRIVATE $<TARGET_OBJECTS:${module}>)
endforeach()
target_link_libraries(libgpukg PRIVATE gkg_report)
target_include_directories(libgpukg INTERFACE
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(NOT GPUKG_SANITIZE)
  target_link_options(libgpukg PRIVATE LINKER:--no-undefined)
endif()
# Until 1.0, each minor version may change the interface.
set_target_properties(libgpukg PROPERTIES
                      OUTPUT_NAME gpukg EXPORT_NAME gpukg
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Installed files find each other by relative paths, so the tree can move.
foreach(folder BINDIR INCLUDEDIR)
  file(RELATIVE_PATH LIBDIR_TO_${folder} ${CMAKE_INSTALL_FULL_LIBDIR}
       ${CMAKE_INSTALL_FULL_${folder}})
endforeach()
target_compile_definitions(gkg_actions PRIVATE
                           GKG_LIBRARY_TO_PROGRAM="${LIBDIR_TO_BINDIR}/gpukg")

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gpukg)
configure_file(cmake/gpukg.pc.in gpukg.pc @ONLY)
write_basic_package_version_file(gpukgConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)

install(TARGETS gpukg)
install(DIRECTORY app/deploy/kubernetes app/deploy/slurm
        DESTINATION ${CMAKE_INSTALL_DATADIR}/gpukg USE_SOURCE_PERMISSIONS)
# systemd looks in lib/, whatever the folder of libraries is called.
install(DIRECTORY app/deploy/systemd/ DESTINATION lib/systemd/system
        FILES_MATCHING PATTERN *.service)
install(FILES app/deploy/systemd/sysusers.conf DESTINATION lib/sysusers.d
        RENAME gpukg.conf)
install(FILES README.md cmake/debian/copyright TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(TARGETS libgpukg EXPORT gpukg)
install(DIRECTORY reasoner/include/gkg probes/include/gkg app/include/gkg
        TYPE INCLUDE)
install(EXPORT gpukg NAMESPACE gpukg:: FILE gpukgConfig.cmake
        DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/gpukgConfigVersion.cmake
        DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/gpukg.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
