# Each file NAME.c is a program, build/bench/NAME.

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(bench_${name} ${source})
    target_link_libraries(bench_${name} PRIVATE gpucl::static)
    set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()

if(TARGET gpucl_mpi_static)
    add_executable(bench_heat_ranks mpi/heat.c)
    target_link_libraries(bench_heat_ranks PRIVATE gpucl::mpi_static)
    set_target_properties(bench_heat_ranks PROPERTIES OUTPUT_NAME heat_ranks)
endif()
