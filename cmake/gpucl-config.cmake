include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/gpucl-targets.cmake)

if(files IN_LIST gpucl_FIND_COMPONENTS)
    include(${CMAKE_CURRENT_LIST_DIR}/gpucl-files-targets.cmake)
endif()

if(mpi IN_LIST gpucl_FIND_COMPONENTS)
    find_dependency(MPI COMPONENTS C)
    include(${CMAKE_CURRENT_LIST_DIR}/gpucl-mpi-targets.cmake)
endif()
