if(GPUCL_PYTHON)
    gpucl_add_test(fortran.bindings
        ${GPUCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/bindings.py ${PROJECT_SOURCE_DIR}/include/gpucl)
else()
    gpucl_skip("the test that Fortran binds every function" "Python with NumPy")
endif()

if(NOT TARGET gpucl_fortran)
    return()
endif()

# The tests compare reals that must be exact.
add_compile_options($<$<Fortran_COMPILER_ID:GNU>:-Wno-compare-reals>)
add_library(test_fortran_expect STATIC expect.f90)
target_include_directories(test_fortran_expect PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_fortran_expect PUBLIC gpucl_fortran)

function(add_fortran_program name)
    add_executable(test_fortran_${name} ${name}.f90)
    target_link_libraries(test_fortran_${name} PRIVATE test_fortran_expect ${ARGN})
endfunction()

# What is tested lies on the host, so the C loop will do. The sample also runs on OpenCL.
set(in_c_loop ${CMAKE_COMMAND} -E env GPUCL_MODE=fallback)
foreach(name arrays calls)
    add_fortran_program(${name})
    gpucl_add_test(fortran.${name} ${in_c_loop} $<TARGET_FILE:test_fortran_${name}>)
endforeach()

if(TARGET gpucl_files_shared)
    gpucl_add_fortran_module(gpucl_files gpucl_fortran gpucl::files)
    add_fortran_program(files gpucl_files_fortran)
    gpucl_add_test(fortran.files test_fortran_files)
endif()

find_package(MPI COMPONENTS Fortran)
if(TARGET gpucl_mpi_shared AND MPI_Fortran_HAVE_F08_MODULE)
    gpucl_add_fortran_module(gpucl_mpi gpucl_fortran gpucl::mpi)
    add_fortran_program(cluster gpucl_mpi_fortran MPI::MPI_Fortran)
    gpucl_add_mpi_test(fortran.cluster 2 $<TARGET_FILE:test_fortran_cluster>)
else()
    gpucl_skip("the test of MPI from Fortran" "MPI's module mpi_f08")
endif()
