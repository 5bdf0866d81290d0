gpucl_add_criterion_test(math LONG accuracy/opencl_* accuracy/cpu_without_fma strict/*)

add_executable(math_report report/main.c sweep.c)
target_include_directories(math_report PRIVATE ..)
target_link_libraries(math_report PRIVATE gpucl::static)
set_target_properties(math_report PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
