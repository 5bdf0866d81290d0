if(CRITERION_FOUND)
    gpucl_add_criterion_test(fft)
    target_sources(test_fft PRIVATE ../api/harness.c)
    target_compile_definitions(test_fft PRIVATE VENDORS="")
endif()

add_executable(test_fft_sweep sweep/examples.c sweep/main.c sweep/reference.c)
target_link_libraries(test_fft_sweep PRIVATE gpucl_internal)
target_include_directories(test_fft_sweep PRIVATE ..)
set_target_properties(test_fft_sweep PROPERTIES
    OUTPUT_NAME fft_sweep RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

gpucl_add_test(fft_tiles test_fft_sweep tiles)
gpucl_add_test(fft_c_loop test_fft_sweep fallback)
gpucl_add_test(fft_cpu test_fft_sweep cpu)
gpucl_add_test(fft_as_gpu test_fft_sweep gpu brief)
gpucl_add_test(fft_as_gpu.long test_fft_sweep gpu)
# It has the fewest registers and banks.
gpucl_add_test(fft_intel-pvc.long test_fft_sweep intel-pvc brief)

find_program(GPUCL_OCLGRIND oclgrind)
if(NOT GPUCL_OCLGRIND)
    gpucl_skip("the FFT's race tests" Oclgrind)
elseif(NOT GPUCL_SANITIZE)
    set(under_oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/../schedules/under-oclgrind $<TARGET_FILE:test_fft_sweep>)
    gpucl_add_test(fft_races ${under_oclgrind} gpu brief)
    gpucl_add_test(fft_races.long ${under_oclgrind} gpu small)
endif()
