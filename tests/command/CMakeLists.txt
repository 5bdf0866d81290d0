if(NOT (GPUCL_JSON_FOUND AND GPUCL_PNG_FOUND AND GPUCL_ZIP_FOUND))
    return()
endif()

gpucl_add_criterion_test(command LONG files/large_* options/tuning_* pictures/*_megapixels)
target_link_libraries(test_command PRIVATE PNG::PNG)
add_dependencies(test_command gpucl)

add_executable(gpucl_with_shims ${PROJECT_SOURCE_DIR}/tools/main.c interrupts/shims.c)
target_link_libraries(gpucl_with_shims PRIVATE gpucl_command)
target_link_options(gpucl_with_shims PRIVATE LINKER:--wrap=fflush,--wrap=rename,--wrap=open)

if(GPUCL_PYTHON)
    gpucl_add_test(command.interrupts
        ${GPUCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/interrupts/check.py $<TARGET_FILE:gpucl_with_shims>)
    gpucl_add_test(command.numpy ${GPUCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/numpy_files.py $<TARGET_FILE:gpucl>)
else()
    gpucl_skip("the tests of NumPy's files and of signals" "Python with NumPy")
endif()
