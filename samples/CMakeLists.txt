# Each sample checks its own answer, so each is a test too.

# Builds build/samples/NAME from NAME.c, with any further libraries.
function(gpucl_add_sample name)
    add_executable(sample_${name} ${name}.c)
    target_link_libraries(sample_${name} PRIVATE gpucl::static ${ARGN})
    set_target_properties(sample_${name} PROPERTIES OUTPUT_NAME ${name})
    gpucl_add_test(sample.${name} sample_${name} ${${name}_test_arguments})
endfunction()

set(matmul_test_arguments 203)
set(monte_carlo_test_arguments 2e6)
set(cg_test_arguments 101)

set(portable matmul kernel_map cg nbody kmeans spmv monte_carlo)
foreach(name ${portable})
    gpucl_add_sample(${name})
endforeach()

if(PNG_FOUND)
    foreach(name heat mandelbrot)
        gpucl_add_sample(${name} PNG::PNG)
        list(APPEND portable ${name})
    endforeach()
else()
    gpucl_skip("the samples heat and mandelbrot" libpng)
endif()

foreach(name ${portable})
    gpucl_add_test(sample.${name}.fallback ${CMAKE_COMMAND} -E env GPUCL_MODE=fallback $<TARGET_FILE:sample_${name}>
        ${${name}_test_arguments})
endforeach()

set(picture $<IF:$<BOOL:${GPUCL_PNG_FOUND}>,png,npy>)
foreach(mode cpu fallback)
    if(GPUCL_PNG_FOUND)
        gpucl_add_test(sample.wave.${mode} $<TARGET_FILE:gpucl> run ${CMAKE_CURRENT_SOURCE_DIR}/wave.js 97 64 150 150
            --mode ${mode} -o wave.${mode}.png)
    endif()
    gpucl_add_test(sample.multigrid.${mode} $<TARGET_FILE:gpucl> run ${CMAKE_CURRENT_SOURCE_DIR}/multigrid.js 5
        --mode ${mode} --precision double -o potential.${mode}.${picture})
    foreach(run "molecules;11;100" "plasma;32;4000" "schroedinger;32;100")
        list(POP_FRONT run name)
        gpucl_add_test(sample.${name}.${mode} $<TARGET_FILE:gpucl> run ${CMAKE_CURRENT_SOURCE_DIR}/${name}.js ${run}
            --mode ${mode} -o ${name}.${mode}.npy)
    endforeach()
endforeach()

if(TARGET gpucl_mpi_static AND PNG_FOUND)
    foreach(name heat_mpi cg_mpi)
        add_executable(sample_${name} ${name}.c)
        target_link_libraries(sample_${name} PRIVATE gpucl::mpi_static PNG::PNG)
        set_target_properties(sample_${name} PROPERTIES OUTPUT_NAME ${name})
        gpucl_add_mpi_test(sample.${name}.fallback 3
            ${CMAKE_COMMAND} -E env GPUCL_MODE=fallback $<TARGET_FILE:sample_${name}>)
    endforeach()
    gpucl_add_mpi_test(sample.heat_mpi 3 $<TARGET_FILE:sample_heat_mpi>)
    gpucl_add_mpi_test(sample.cg_mpi.long 3 $<TARGET_FILE:sample_cg_mpi>)
endif()

# Builds build/samples/NAME from a source in another language, and runs it on OpenCL and in the C loop.
function(gpucl_add_foreign_sample source library)
    cmake_path(GET source STEM name)
    add_executable(sample_${name} ${source})
    target_link_libraries(sample_${name} PRIVATE ${library})
    set_target_properties(sample_${name} PROPERTIES OUTPUT_NAME ${name})
    gpucl_add_test(sample.${name} sample_${name})
    gpucl_add_test(sample.${name}.fallback ${CMAKE_COMMAND} -E env GPUCL_MODE=fallback $<TARGET_FILE:sample_${name}>)
endfunction()

if(CMAKE_CXX_COMPILER)
    gpucl_add_foreign_sample(heat_cpp.cpp gpucl::static)
endif()
if(TARGET gpucl_fortran)
    gpucl_add_foreign_sample(heat_fortran.f90 gpucl_fortran)
endif()

# A sanitizer's runtime cannot be shared with the libraries and languages below.
if(GPUCL_SANITIZE)
    return()
endif()

if(PKG_CONFIG_FOUND)
    pkg_check_modules(CLBLAST IMPORTED_TARGET clblast)
endif()
if(CLBLAST_FOUND)
    gpucl_add_sample(clblast PkgConfig::CLBLAST)
    target_include_directories(sample_clblast SYSTEM PRIVATE ${GPUCL_OPENCL_INCLUDE_DIR})
else()
    gpucl_skip("the sample clblast" CLBlast)
endif()

if(GPUCL_PYTHON)
    gpucl_add_test(sample.heat.python ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
        ${GPUCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/heat.py)
else()
    gpucl_skip("the sample heat.py" "Python with NumPy")
endif()
