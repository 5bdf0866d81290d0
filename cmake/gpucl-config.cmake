include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/gpucl-targets.cmake)

if(files IN_LIST gpucl_FIND_COMPONENTS)
    include(${CMAKE_CURRENT_LIST_DIR}/gpucl-files-targets.cmake)
endif()

# Where the sources of the Fortran modules are.
get_target_property(gpucl_FORTRAN_DIR gpucl::gpucl INTERFACE_INCLUDE_DIRECTORIES)
string(APPEND gpucl_FORTRAN_DIR /gpucl)

if(mpi IN_LIST gpucl_FIND_COMPONENTS)
    find_dependency(MPI COMPONENTS C)
    include(${CMAKE_CURRENT_LIST_DIR}/gpucl-mpi-targets.cmake)
endif()
