# These need an ICD loader, and /proc. .ci/drivers runs the suite any_driver and the ranks on other drivers.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
    return()
endif()

add_library(mock_driver MODULE mock/driver.c)
target_include_directories(mock_driver SYSTEM PRIVATE ${GPUCL_OPENCL_INCLUDE_DIR})
set_target_properties(mock_driver PROPERTIES C_VISIBILITY_PRESET default)

gpucl_add_criterion_test(drivers)
add_dependencies(test_drivers mock_driver)
target_sources(test_drivers PRIVATE ../api/harness.c)
target_compile_definitions(test_drivers PRIVATE VENDORS="" MOCK_DRIVER="$<TARGET_FILE:mock_driver>")

if(TARGET gpucl_mpi_static)
    add_executable(test_driver_ranks ranks/main.c)
    target_link_libraries(test_driver_ranks PRIVATE gpucl::mpi_static)
    gpucl_add_mpi_test(drivers.ranks 2 $<TARGET_FILE:test_driver_ranks>)
endif()
if(TARGET gpucl-mpi)
    gpucl_add_mpi_test(drivers.command 2 $<TARGET_FILE:gpucl-mpi> run ${PROJECT_SOURCE_DIR}/tests/mpi/next.js
        [10,20,30,40] --output 4 --mode cpu --bounds wrap --json)
    set_tests_properties(drivers.command PROPERTIES PASS_REGULAR_EXPRESSION "\"result\": ?.20, ?30, ?40, ?10.}")
endif()
