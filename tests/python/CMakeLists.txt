# A sanitizer's runtime cannot be loaded into Python.
if(GPUCL_SANITIZE)
    return()
elseif(NOT GPUCL_PYTHON)
    gpucl_skip("the Python package's tests" "Python with NumPy")
    return()
endif()

foreach(mode fallback cpu)
    gpucl_add_test(python.${mode} ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python GPUCL_MODE=${mode}
        ${GPUCL_PYTHON} -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
