# Installs the libraries with their pkg-config and CMake packages, and describes CPack's packages.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpucl)

install(TARGETS gpucl_shared gpucl_static EXPORT gpucl-targets)
install(FILES include/gpucl/gpucl.h include/gpucl/fft.h include/gpucl/opencl.h include/gpucl/operations.h
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpucl)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES include/gpucl/gpucl.hpp include/gpucl/gpucl.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpucl)

install(EXPORT gpucl-targets NAMESPACE gpucl:: DESTINATION ${package_dir})
write_basic_package_version_file(gpucl-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/gpucl-config.cmake ${PROJECT_BINARY_DIR}/gpucl-config-version.cmake
    DESTINATION ${package_dir})

# The prefix is found from the file's own place, so that a tarball works wherever it is unpacked.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
    BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pc_to_prefix)
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE pc_dl_flag)
configure_file(cmake/gpucl.pc.in gpucl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpucl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
if(TARGET gpucl_mpi_shared)
    configure_file(cmake/gpucl-mpi.pc.in gpucl-mpi.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/gpucl-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT mpi)
endif()

if(TARGET gpucl_files_shared)
    configure_file(cmake/gpucl-files.pc.in gpucl-files.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/gpucl-files.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT files)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "the gpucl authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Write the formula for one output cell, and gpucl runs it on a GPU, on POCL or in a C loop.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1, pocl-opencl-icd | opencl-icd")
# The MPI part is a package of its own, so that the rest does not depend on MPI.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_CORE_PACKAGE_NAME gpucl)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "gpucl (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_FILES_PACKAGE_DEPENDS "gpucl (= ${PROJECT_VERSION})")
# HDF5 is opened at run time, and only this package of it has the same name in every release.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libhdf5-dev)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
include(CPack)
