if(NOT MPI_C_FOUND)
    gpucl_skip("the MPI library" "MPI 3")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
# The core library exports only its public API, so this one has its own copy of what it needs from base/ and os/.
# It has the files library's .npy code likewise, so that it needs none of that one's formats.
gpucl_os_sources(os_sources file float_environment hardware)
add_library(gpucl_mpi_objects OBJECT ${sources} ${os_sources} ../base/element.c
    ../files/arrays.c ../files/atomic_file.c ../files/failure.c ../files/numpy/npy.c)
target_include_directories(gpucl_mpi_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(gpucl_mpi_objects PRIVATE MPI::MPI_C)

gpucl_add_libraries(gpucl_mpi gpucl_mpi_objects)
target_link_libraries(gpucl_mpi_shared PUBLIC gpucl::gpucl MPI::MPI_C PRIVATE m)
target_link_libraries(gpucl_mpi_static INTERFACE gpucl::static MPI::MPI_C)
set_target_properties(gpucl_mpi_shared PROPERTIES EXPORT_NAME mpi INSTALL_RPATH ${GPUCL_OWN_FOLDER})
set_target_properties(gpucl_mpi_static PROPERTIES EXPORT_NAME mpi_static)
add_library(gpucl::mpi ALIAS gpucl_mpi_shared)
add_library(gpucl::mpi_static ALIAS gpucl_mpi_static)

install(TARGETS gpucl_mpi_shared gpucl_mpi_static EXPORT gpucl-mpi-targets COMPONENT mpi)
install(FILES ${PROJECT_SOURCE_DIR}/include/gpucl/mpi.h ${PROJECT_SOURCE_DIR}/include/gpucl/gpucl_mpi.f90
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpucl COMPONENT mpi)
install(EXPORT gpucl-mpi-targets NAMESPACE gpucl:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gpucl COMPONENT mpi)

# Lets a test start `count` ranks on this machine, however few its cores.
function(gpucl_let_test_start_ranks name count)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
        OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)
    # Open MPI leaks from plugins that it has unloaded, which no suppression can name.
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
    set_tests_properties(${name} PROPERTIES PROCESSORS ${count})
endfunction()

function(gpucl_add_mpi_test name count)
    gpucl_add_test(${name} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${count} ${ARGN})
    gpucl_let_test_start_ranks(${name} ${count})
endfunction()
