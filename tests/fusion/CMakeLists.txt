# Apple's linker has no --wrap.
if(APPLE)
    return()
endif()

add_executable(test_fusion generate.c kernels.c main.c parts.c perform.c roles.c)
target_link_libraries(test_fusion PRIVATE gpucl_internal)
target_include_directories(test_fusion PRIVATE ..)
target_link_options(test_fusion PRIVATE
    LINKER:--wrap=translator_make_plan,--wrap=translator_make_group_plan,--wrap=variant_run)
set_target_properties(test_fusion PROPERTIES
    OUTPUT_NAME fusion RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

gpucl_add_test(fusion_c_loop test_fusion fallback 0 300 Fused "times over")
gpucl_add_test(fusion_cpu test_fusion cpu 1000 3 cache)
gpucl_add_test(fusion_cpu.long test_fusion cpu 1003 14 cache "times over" "in place" staggered "to a total")
gpucl_add_test(fusion_as_gpu.long test_fusion gpu 2029 10 registers "local memory" staggered "to a total")
# These two have the widest warps and the narrowest.
foreach(target amd-cdna intel-pvc)
    gpucl_add_test(fusion_${target}.long test_fusion ${target} 2029 6 registers "local memory")
endforeach()
gpucl_add_test(fusion_parts_c_loop test_fusion --parts fallback 500 80 "times over")
gpucl_add_test(fusion_parts_cpu.long test_fusion --parts cpu 1000 6 cache "in place" staggered "to a total")
gpucl_add_test(fusion_parts_as_gpu.long test_fusion --parts gpu 2029 8 registers "local memory" "times over" "in place")

if(TARGET gpucl_mpi_static)
    add_executable(test_fusion_ranks generate.c kernels.c perform.c pipeline.c ranks.c roles.c)
    target_link_libraries(test_fusion_ranks PRIVATE $<TARGET_FILE:gpucl_mpi_static> gpucl_internal MPI::MPI_C)
    add_dependencies(test_fusion_ranks gpucl_mpi_static)
    target_include_directories(test_fusion_ranks PRIVATE ..)
    set_target_properties(test_fusion_ranks PROPERTIES
        OUTPUT_NAME fusion_ranks RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    set(on_ranks $<TARGET_FILE:test_fusion_ranks>)
    gpucl_add_mpi_test(mpi.fusion.1 1 ${on_ranks} fallback 0 30 Fused)
    gpucl_add_mpi_test(mpi.fusion.3 3 ${on_ranks} fallback 100 100 Fused)
    gpucl_add_mpi_test(mpi.fusion.4 4 ${on_ranks} fallback 200 100 Fused)
    gpucl_add_mpi_test(mpi.fusion_cpu.4.long 4 ${on_ranks} cpu 1000 5 cache)
    gpucl_add_mpi_test(mpi.fusion_as_gpu.3.long 3 ${on_ranks} gpu 2030 4 registers)
endif()

find_program(GPUCL_OCLGRIND oclgrind)
if(NOT GPUCL_OCLGRIND)
    gpucl_skip("fusion's race tests" Oclgrind)
elseif(NOT GPUCL_SANITIZE)
    set(under_oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/../schedules/under-oclgrind $<TARGET_FILE:test_fusion>)
    gpucl_add_test(fusion_cpu_races.long ${under_oclgrind} cpu 1001 7 cache "in place" staggered "to a total")
    gpucl_add_test(fusion_gpu_races.long ${under_oclgrind} gpu 2017 12
        registers "local memory" "in place" staggered "to a total" "through a relay")
    gpucl_add_test(fusion_parts_cpu_races.long ${under_oclgrind} --parts cpu 1001 5 cache "in place")
    gpucl_add_test(fusion_parts_gpu_races.long ${under_oclgrind} --parts gpu 2017 14 registers "local memory")
endif()
