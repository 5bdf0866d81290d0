if(NOT TARGET gpucl_mpi_static)
    return()
endif()

add_executable(test_mpi_ranks ranks.c answers.c apart.c blocks.c failures.c faults.c halos.c inside.c
    lines.c operations.c totals.c traffic.c views.c)
target_link_libraries(test_mpi_ranks PRIVATE $<TARGET_FILE:gpucl_mpi_static> gpucl_internal MPI::MPI_C)
add_dependencies(test_mpi_ranks gpucl_mpi_static)
target_link_options(test_mpi_ranks PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
gpucl_embed(test_mpi_ranks)
set_target_properties(test_mpi_ranks PROPERTIES
    OUTPUT_NAME mpi_ranks RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(count 1 2 3 4)
    gpucl_add_mpi_test(mpi.fallback.${count} ${count} $<TARGET_FILE:test_mpi_ranks> fallback)
endforeach()
gpucl_add_mpi_test(mpi.cpu.3.long 3 $<TARGET_FILE:test_mpi_ranks> cpu brief)
gpucl_add_mpi_test(mpi.halos.long 4 $<TARGET_FILE:test_mpi_ranks> cpu halos)
gpucl_add_mpi_test(mpi.apart 4 $<TARGET_FILE:test_mpi_ranks> fallback apart)
gpucl_add_mpi_test(mpi.small_stack 2
    sh -c "ulimit -s 1024 && exec \"$0\" fallback small-stack" $<TARGET_FILE:test_mpi_ranks>)
gpucl_add_mpi_test(mpi.faults 3 $<TARGET_FILE:test_mpi_ranks> fallback faults 23)
gpucl_add_mpi_test(mpi.faults.long 4 $<TARGET_FILE:test_mpi_ranks> fallback faults 1)
foreach(count 1 3 4)
    gpucl_add_mpi_test(mpi.totals.${count} ${count} $<TARGET_FILE:test_mpi_ranks> fallback totals)
endforeach()
gpucl_add_mpi_test(mpi.totals.cpu.long 3 $<TARGET_FILE:test_mpi_ranks> cpu totals)
gpucl_add_mpi_test(mpi.totals.as_gpu.long 3 $<TARGET_FILE:test_mpi_ranks> cpu totals as-gpu)

add_executable(test_mpi_transport transport.c
    ${PROJECT_SOURCE_DIR}/lib/mpi/transport.c ${PROJECT_SOURCE_DIR}/lib/mpi/failure.c)
target_include_directories(test_mpi_transport PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(test_mpi_transport PRIVATE gpucl::static MPI::MPI_C)
gpucl_add_mpi_test(mpi.transport 4 $<TARGET_FILE:test_mpi_transport>)

foreach(count 1 3 4)
    gpucl_add_mpi_test(mpi.operations.${count} ${count} $<TARGET_FILE:test_mpi_ranks> fallback operations 600)
endforeach()
gpucl_add_mpi_test(mpi.operations.blocks 4 $<TARGET_FILE:test_mpi_ranks> fallback operations 600)
set_property(TEST mpi.operations.blocks APPEND PROPERTY ENVIRONMENT GPUCL_SPLIT=2)
gpucl_add_mpi_test(mpi.operations.cpu.long 3 $<TARGET_FILE:test_mpi_ranks> cpu operations 24)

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
    gpucl_add_mpi_test(mpi.command.cell 3 ${run} --cell 3)
    set_tests_properties(mpi.command.log mpi.command.cell PROPERTIES
        PASS_REGULAR_EXPRESSION "x=3. last" FAIL_REGULAR_EXPRESSION "last.*last;error")
endif()

if(TARGET gpucl-mpi AND GPUCL_PYTHON)
    get_target_property(sources gpucl-mpi SOURCES)
    list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/tools/)
    add_executable(test_mpi_dying dying.c ${sources})
    target_link_libraries(test_mpi_dying PRIVATE gpucl_command gpucl::mpi_static)

    function(add_command_test name class)
        gpucl_add_test(mpi.command.${name} ${GPUCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/command.py
            $<TARGET_FILE:test_mpi_dying> ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${class})
        gpucl_let_test_start_ranks(mpi.command.${name} 4)
    endfunction()
    add_command_test(files Files)
    add_command_test(checkpoints Checkpoints)
    add_command_test(options Options)
    # A sanitizer's own memory grows with the program's.
    if(NOT GPUCL_SANITIZE)
        add_command_test(memory.long Memory)
    endif()
endif()
