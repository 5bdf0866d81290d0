if(NOT TARGET gpucl OR WIN32 OR APPLE OR CMAKE_CROSSCOMPILING)
    return()
endif()
if(NOT GPUCL_PYTHON)
    gpucl_skip("the tests of gpucl check" "Python with NumPy")
    return()
endif()

set(reports ${GPUCL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/reports.py)
gpucl_add_test(check_cpu.long ${reports} $<TARGET_FILE:gpucl> WholeCpu)

# A sanitizer's runtime calls dlsym() before any wrapper can run, and Oclgrind is preloaded.
if(GPUCL_SANITIZE)
    return()
endif()

add_executable(gpucl_with_faults ${PROJECT_SOURCE_DIR}/tools/main.c faulty_driver.c)
target_link_libraries(gpucl_with_faults PRIVATE gpucl_command)
target_include_directories(gpucl_with_faults SYSTEM PRIVATE ${GPUCL_OPENCL_INCLUDE_DIR})
target_link_options(gpucl_with_faults PRIVATE LINKER:--wrap=dlsym)
gpucl_add_test(check_faults ${reports} $<TARGET_FILE:gpucl_with_faults> Faults)

find_program(GPUCL_OCLGRIND oclgrind)
if(NOT GPUCL_OCLGRIND)
    gpucl_skip("the test of gpucl check on a GPU" Oclgrind)
else()
    gpucl_add_test(check_gpu.long ${GPUCL_OCLGRIND} --build-options -cl-opt-disable
        ${reports} $<TARGET_FILE:gpucl> WholeGpu)
endif()
