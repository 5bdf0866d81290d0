add_executable(replay corpus.c replay.c trial.c)
target_link_libraries(replay PRIVATE gpucl_internal)
set_target_properties(replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

find_program(GPUCL_NODE NAMES node nodejs)
if(NOT GPUCL_NODE)
    gpucl_skip("the random kernels" "node")
    return()
endif()

set(check ${GPUCL_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/check.mjs)
gpucl_add_test(random_c_loop ${check} --count 400 -- $<TARGET_FILE:replay> fallback)
gpucl_add_test(random_cpu ${check} --first 1000 --count 20 -- $<TARGET_FILE:replay> cpu --small)
gpucl_add_test(random_as_gpu ${check} --first 2000 --count 20 -- $<TARGET_FILE:replay> cpu --small --as-gpu)
