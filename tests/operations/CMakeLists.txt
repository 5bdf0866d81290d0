if(CRITERION_FOUND)
    gpucl_add_criterion_test(operations LONG */*_as_gpu)
    target_sources(test_operations PRIVATE ../api/harness.c)
    target_compile_definitions(test_operations PRIVATE VENDORS="")
endif()

add_executable(test_operations_sweep sweep/checks.c sweep/main.c sweep/sample.c)
target_link_libraries(test_operations_sweep PRIVATE gpucl_internal)
set_target_properties(test_operations_sweep PROPERTIES
    OUTPUT_NAME operations_sweep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

gpucl_add_test(operations_c_loop test_operations_sweep fallback large)
gpucl_add_test(operations_cpu test_operations_sweep native small)
gpucl_add_test(operations_as_gpu.long test_operations_sweep gpu large float32)
gpucl_add_test(operations_as_nvidia.long test_operations_sweep nvidia large int64)

find_program(GPUCL_OCLGRIND oclgrind)
if(NOT GPUCL_OCLGRIND)
    gpucl_skip("the operations' race tests" Oclgrind)
elseif(NOT GPUCL_SANITIZE)
    set(under_oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/../schedules/under-oclgrind $<TARGET_FILE:test_operations_sweep>)
    gpucl_add_test(operations_races ${under_oclgrind} tiny-gpu small float32 complex128)
    gpucl_add_test(operations_races.long ${under_oclgrind} tiny-gpu small)
endif()
