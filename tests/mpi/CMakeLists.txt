if(NOT TARGET gpucl_mpi_static)
    return()
endif()

add_executable(test_mpi_ranks ranks.c answers.c failures.c traffic.c)
target_link_libraries(test_mpi_ranks PRIVATE gpucl::mpi_static)
set_target_properties(test_mpi_ranks PROPERTIES
    OUTPUT_NAME mpi_ranks RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(count 1 2 3 4)
    gpucl_add_mpi_test(mpi.fallback.${count} ${count} $<TARGET_FILE:test_mpi_ranks> fallback)
endforeach()
gpucl_add_mpi_test(mpi.cpu.3.long 3 $<TARGET_FILE:test_mpi_ranks> cpu brief)

if(TARGET gpucl-mpi)
    set(run $<TARGET_FILE:gpucl-mpi> run ${CMAKE_CURRENT_SOURCE_DIR}/next.js [10,20,30,40] --output 4 --mode fallback)
    gpucl_add_mpi_test(mpi.command 3 ${run} --bounds wrap --json)
    set_tests_properties(mpi.command PROPERTIES PASS_REGULAR_EXPRESSION "^{\"result\": ?.20, ?30, ?40, ?10.}\n$")
    # The last rank's cell fails, and the reason is printed once.
    gpucl_add_mpi_test(mpi.command.failure 3 ${run})
    set_tests_properties(mpi.command.failure PROPERTIES
        PASS_REGULAR_EXPRESSION "next.js:2:[0-9]+: error: " FAIL_REGULAR_EXPRESSION ": error: .*: error: ")

    set(run $<TARGET_FILE:gpucl-mpi> run ${CMAKE_CURRENT_SOURCE_DIR}/logs.js --output 4 --mode fallback --json)
    gpucl_add_mpi_test(mpi.command.log 3 ${run})
    set_tests_properties(mpi.command.log PROPERTIES PASS_REGULAR_EXPRESSION "cannot show console.log")
    gpucl_add_mpi_test(mpi.command.cell 3 ${run} --cell 3)
    set_tests_properties(mpi.command.cell PROPERTIES
        PASS_REGULAR_EXPRESSION "x=3. last" FAIL_REGULAR_EXPRESSION "last.*last;error")
endif()
