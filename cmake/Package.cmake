# The Debian package, which `cpack` makes in the build folder.
set(GPUKG_MAINTAINER "gpukg project <gpukg@project.invalid>" CACHE STRING
    "The Debian package's maintainer")

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT ${GPUKG_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "reasoner that tells whether a GPU job will run, and where")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"gpukg checks a job against the devices of this machine, reports from other
machines, or the records of Slurm and Kubernetes. It says where the job can
run, why it cannot run elsewhere, and how sure that is.

This package has the program, the C library with its headers, gates for Slurm
and Kubernetes, and systemd units, which it does not enable.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
# Drivers are loaded at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "ca-certificates, pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libnvidia-ml1 | libnvidia-ml.so.1, bash-completion, slurm-client, librdf0-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
     PREPEND ${CMAKE_CURRENT_LIST_DIR}/debian/)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/Arrange.cmake)
include(CPack)
