if(GPUCL_SANITIZE OR NOT (GPUCL_JSON_FOUND AND GPUCL_PNG_FOUND AND GPUCL_ZIP_FOUND))
    return()
elseif(NOT GPUCL_PYTHON)
    gpucl_skip("the test of the manual's examples" "Python with NumPy")
    return()
endif()

list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_flags)
gpucl_add_test(docs ${GPUCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/examples.py
    $<TARGET_FILE:gpucl> $<TARGET_FILE:gpucl_static> ${CMAKE_C_COMPILER} ${mpi_flags})
