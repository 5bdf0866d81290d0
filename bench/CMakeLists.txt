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

add_executable(bench_lone_rank lone_rank/main.c lone_rank/stand_in.c)
target_link_libraries(bench_lone_rank PRIVATE gpucl_objects)
set_target_properties(bench_lone_rank PROPERTIES OUTPUT_NAME lone-rank)

find_library(GPUCL_OPENCL_LIBRARY NAMES OpenCL libOpenCL.so.1)
if(GPUCL_OPENCL_LIBRARY)
    file(GLOB sources CONFIGURE_DEPENDS overheads/*.c)
    add_executable(bench_overheads ${sources})
    target_include_directories(bench_overheads SYSTEM PRIVATE ${GPUCL_OPENCL_INCLUDE_DIR})
    target_link_libraries(bench_overheads PRIVATE gpucl::static ${GPUCL_OPENCL_LIBRARY})
    set_target_properties(bench_overheads PROPERTIES OUTPUT_NAME overheads)
else()
    gpucl_skip("the benchmark of overheads" "the OpenCL library")
endif()

add_library(bench_probe SHARED probe/probe.c)
target_link_libraries(bench_probe PRIVATE gpucl_objects)
set_target_properties(bench_probe PROPERTIES OUTPUT_NAME gpucl-probe)
