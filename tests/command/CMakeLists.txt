if(NOT TARGET gpucl)
    return()
endif()

gpucl_add_criterion_test(command)
target_link_libraries(test_command PRIVATE PNG::PNG)
add_dependencies(test_command gpucl)

if(GPUCL_PYTHON)
    gpucl_add_test(command.numpy ${GPUCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/numpy_files.py $<TARGET_FILE:gpucl>)
else()
    gpucl_skip("the tests of NumPy's files" "Python with NumPy")
endif()
