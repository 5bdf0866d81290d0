if(NOT (GPUCL_JSON_FOUND AND GPUCL_PNG_FOUND AND GPUCL_ZIP_FOUND))
    return()
endif()

find_package(Threads REQUIRED)
# This uses the shared libraries and their public API alone, as a user's program does.
add_executable(test_files api.c tables.c harness.c)
target_link_libraries(test_files PRIVATE gpucl::files PkgConfig::CRITERION Threads::Threads m)
if(GPUCL_SANITIZE MATCHES thread)
    target_sources(test_files PRIVATE ../criterion_under_tsan.c)
endif()
set_target_properties(test_files PROPERTIES OUTPUT_NAME files RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_definitions(test_files PRIVATE $<$<BOOL:${GPUCL_HDF5_FOUND}>:HAS_HDF5>)
if(GPUCL_LOCALEDEF AND GPUCL_GERMAN_LOCALE)
    add_custom_command(
        OUTPUT de_DE/LC_NUMERIC
        COMMAND ${GPUCL_LOCALEDEF} -i de_DE -f ISO-8859-1 ${CMAKE_CURRENT_BINARY_DIR}/de_DE
        VERBATIM)
    target_sources(test_files PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/de_DE/LC_NUMERIC)
    target_compile_definitions(test_files PRIVATE LOCALES="${CMAKE_CURRENT_BINARY_DIR}")
endif()
gpucl_add_test(files test_files)

if(GPUCL_PYTHON)
    execute_process(COMMAND ${GPUCL_PYTHON} -c "import h5py, netCDF4" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
endif()
if(GPUCL_PYTHON AND status EQUAL 0 AND GPUCL_HDF5_FOUND)
    gpucl_add_test(files.peers ${GPUCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/peers.py $<TARGET_FILE:gpucl>)
else()
    gpucl_skip("the test of other programs' files" "HDF5, and Python with NumPy, h5py and netCDF4")
endif()
