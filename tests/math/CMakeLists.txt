if(CRITERION_FOUND)
    gpucl_add_criterion_test(math LONG accuracy/opencl_* accuracy/cpu_without_fma strict/*)
endif()

add_executable(math_report report/main.c sweep.c)
target_include_directories(math_report PRIVATE ..)
target_link_libraries(math_report PRIVATE gpucl::static $<$<BOOL:${MINGW}>:quadmath>)
set_target_properties(math_report PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# Elsewhere the cases of Criterion cover this.
if(NOT CRITERION_FOUND)
    gpucl_add_test(math_c_loop math_report fallback)
endif()
